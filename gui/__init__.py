"""The window. It reads and edits one Document, and leaves all computing to the engine."""
