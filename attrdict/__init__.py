"""Themes and their attribute dictionaries: learned from counts, and edited in the admin."""
