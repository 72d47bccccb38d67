"""Text, HTML and plots, made from plain values. Nothing here knows how they were computed."""
