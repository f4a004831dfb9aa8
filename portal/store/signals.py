from django.dispatch import Signal

correction_overtaken = Signal()
"""Sent with `correction`, when the page's own value changes under it."""

theme_updated = Signal()
"""Sent with `theme`, when a job has brought its fields up to date."""


edition_announced = Signal()
"""Sent once, with a `record` that has got a deadline, its rounds' `deadlines`, and its series' `earlier` records."""
