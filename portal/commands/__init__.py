"""The command line: Django management commands, and what they share."""
