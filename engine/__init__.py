"""Everything Logit Lab computes. Nothing here imports Qt."""

__version__ = "0.1.0"
