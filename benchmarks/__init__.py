"""Measurements. Each prints its figures as JSON; times are compared within one run."""
