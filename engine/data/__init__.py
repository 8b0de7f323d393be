"""File to Dataset: reading, column kinds, profiles and recorded steps."""
