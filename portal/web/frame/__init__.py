"""The sanitised copy of a page that the viewer shows."""
