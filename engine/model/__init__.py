"""Rows and a Spec to a Model: splits, encoding, likelihoods, solvers, inference and checks."""
