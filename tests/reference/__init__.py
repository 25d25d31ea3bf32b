"""Each method as slow, obvious Python: the oracle for the kernels, and the place to read it."""
