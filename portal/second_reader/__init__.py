"""A large language model that reads each page again, and points at the words of its values."""
