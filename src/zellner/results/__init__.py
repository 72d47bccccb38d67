"""What the public functions return: numbers with their names."""
