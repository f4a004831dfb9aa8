"""Saved views, notices, calendars and mail."""
