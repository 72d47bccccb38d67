"""Each plot is a function from plain arrays and names to a matplotlib figure."""
