"""The larger parts of pages. They read the Document and edit it."""
