"""Small general widgets. None of them sees the Document."""
