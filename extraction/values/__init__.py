"""One module a kind of value: how it is read, and how close two are."""
