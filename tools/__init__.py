"""Scripts that build the data which ships with the portal."""
