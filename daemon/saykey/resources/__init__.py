"""Runs the models: the scheduler, its worker processes, the hardware and the limits."""
