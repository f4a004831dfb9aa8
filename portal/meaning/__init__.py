"""The language model, and the vectors that it gives records."""
