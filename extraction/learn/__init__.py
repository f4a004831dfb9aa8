"""The learners, one paper each."""
