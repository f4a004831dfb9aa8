"""The way of a page: load, store, follow, refresh, import and search."""
