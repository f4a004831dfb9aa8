"""Records, pages and snapshots, and the fields resolved from them."""
