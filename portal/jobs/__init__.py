"""Background work, kept in our own tables so that a kill loses none."""
