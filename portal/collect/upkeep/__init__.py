"""Daily checks, the closing step of a job, and pruning."""
