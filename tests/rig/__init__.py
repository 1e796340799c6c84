"""A real, private desktop for the tests and the benchmarks."""
