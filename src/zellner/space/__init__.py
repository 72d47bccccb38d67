"""The space of models, and what enumeration and search both know of it."""
