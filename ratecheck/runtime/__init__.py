"""Internal support for every layer: worker processes, users' modules and compiled kernels."""
