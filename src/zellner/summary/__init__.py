"""All that a Gaussian linear model needs of its rows: their count, means and triangular factor."""
