"""Evidence from Markov chains. Nothing here uses the quadrature, so each is an independent check of it."""
