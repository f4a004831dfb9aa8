"""The one fetcher; search, following and imports."""
