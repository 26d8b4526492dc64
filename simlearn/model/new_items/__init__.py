"""Reading new items so that each gets the values that it would have had inside the training data."""

from simlearn.io.input_file import file_name, is_file
from simlearn.model.new_items.comparisons import read_comparisons
from simlearn.model.new_items.forms import Form, GraphForm, MatrixForm, NewItems, TableForm, form_of, naming
from simlearn.model.new_items.nodes import read_nodes
from simlearn.model.new_items.tables import read_items

__all__ = [
    "Form",
    "GraphForm",
    "MatrixForm",
    "NewItems",
    "TableForm",
    "file_name",
    "form_of",
    "is_file",
    "naming",
    "read_comparisons",
    "read_items",
    "read_nodes",
]
