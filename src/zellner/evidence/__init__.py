"""Bayes factors and marginal likelihoods."""
