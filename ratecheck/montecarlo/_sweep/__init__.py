"""Any function over a grid of parameters, with every replicate stored as it finishes."""
