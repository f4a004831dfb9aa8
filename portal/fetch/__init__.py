"""The one fetcher, with its address guard, politeness and stylesheets."""
