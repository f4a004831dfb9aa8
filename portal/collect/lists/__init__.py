"""Schedules, sheets, feeds and picked lists."""
