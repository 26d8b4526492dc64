"""From the bytes of a file to a matrix, a table or a graph."""

from simlearn.io.contents import Graph, Kind, Matrix, Order, Table
from simlearn.io.input_file import PathOrFile
from simlearn.io.readers import READERS
from simlearn.io.reading import read, read_labels, read_matrix

__all__ = ["READERS", "Graph", "Kind", "Matrix", "Order", "PathOrFile", "Table", "read", "read_labels", "read_matrix"]
