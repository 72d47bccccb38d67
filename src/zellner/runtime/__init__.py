"""Compiling kernels, running tasks and showing progress."""
