"""The public functions: they check options, and join names to numbers."""
