"""What is stored, and the steps that fill it."""
