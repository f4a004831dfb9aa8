from django.dispatch import Signal

dictionary_edited = Signal()
"""Sent with `theme`, inside the transaction that changed its attributes."""
