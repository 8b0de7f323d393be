"""Probabilities to performance: the threshold table, cut-off goals, curves and diagnostics."""
