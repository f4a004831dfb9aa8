"""Finding more: links to follow, next editions and web search."""
