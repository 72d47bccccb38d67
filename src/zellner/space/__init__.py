"""The space of models: which are admissible, and sums over all of them."""
