"""Corrections, picked lists and the learners that build on them."""
