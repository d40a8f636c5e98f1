"""Runs real servers with the module loaded, for the tests and the benchmark."""
