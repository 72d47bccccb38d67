"""Timings beside the peers. Run `make benchmark`, or `make benchmark ONLY="enumeration"`."""
