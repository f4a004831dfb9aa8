"""Bytes to a Document: the text as a reader sees it, with its styles and structure."""
