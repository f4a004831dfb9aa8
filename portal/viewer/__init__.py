"""The linked page."""
