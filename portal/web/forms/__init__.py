"""What the views accept."""
