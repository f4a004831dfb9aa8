from django.dispatch import Signal

dictionary_editing = Signal()
"""Sent with `theme`, inside a transaction that is about to read and change its attributes. The portal locks it."""

dictionary_edited = Signal()
"""Sent with `theme`, inside the transaction that changed its attributes."""
