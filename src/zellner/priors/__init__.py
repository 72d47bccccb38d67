"""Priors on slopes, on models and on single parameters, and their text form."""
