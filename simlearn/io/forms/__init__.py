"""A reader for each form of file, by family. `simlearn.io.readers` lists them."""
