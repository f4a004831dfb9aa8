"""The site: settings, addresses and the command line."""
