"""Draws from a posterior: directly under a g-prior, and otherwise by Metropolis-Hastings."""
