"""Finders propose fields, and `choice` keeps one consistent set."""
