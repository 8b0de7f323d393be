"""Dialogs, for the questions that must be answered."""
