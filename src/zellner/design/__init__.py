"""From a formula and a table to numeric columns, and on to their summary."""
