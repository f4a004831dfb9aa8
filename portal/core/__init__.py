"""The clock, problems, addresses and the environment."""
