"""Which call a source tells of; merging and splitting."""
