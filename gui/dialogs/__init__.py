"""Dialogs, for the questions that must be answered.

Each belongs to the window, not to the page that opened it: a page is disabled while one of its cards is enlarged.
"""
