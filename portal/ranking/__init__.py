"""The index, the filters and the orders of a view."""
