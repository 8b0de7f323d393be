"""Parts that more than one page shows. They read the Document and edit it."""
