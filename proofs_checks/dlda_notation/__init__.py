"""The LDA paper's matrices and vectors as SymPy expressions.

They are outside the suite, all of whose modules are imported on loading, so that listing or
selecting claims does not import SymPy.
"""
