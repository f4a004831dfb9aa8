"""Ranking, filters, the table and its exports."""
