from django.dispatch import Signal

work_added = Signal()
"""Sent after the commit that added tasks."""
