"""Pages and sheets that list many things, cut into a small page for each."""
