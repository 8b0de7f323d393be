"""Charts as values, and the view that draws them. Nothing here sees the Document."""
