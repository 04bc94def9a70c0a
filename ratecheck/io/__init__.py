"""Graphs, tables and model files."""

lazy from ratecheck.io._batches import Batch
lazy from ratecheck.io._graph import Graph
lazy from ratecheck.io._layout import Dialect
lazy from ratecheck.io._model import Model, build_model_document, read_model, write_model
lazy from ratecheck.io._output import check_output, write_atomically, write_csv
lazy from ratecheck.io._read_graph import read_graph
lazy from ratecheck.io._shards import open_tables
lazy from ratecheck.io._table import Table, open_table

__all__ = [
    "Batch",
    "Dialect",
    "Graph",
    "Model",
    "Table",
    "build_model_document",
    "check_output",
    "open_table",
    "open_tables",
    "read_graph",
    "read_model",
    "write_atomically",
    "write_csv",
    "write_model",
]
