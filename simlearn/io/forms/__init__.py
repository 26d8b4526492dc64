"""One reader per form of file. `simlearn.io.readers` lists them."""
