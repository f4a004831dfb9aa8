"""What a person hands in: addresses, files and text."""
