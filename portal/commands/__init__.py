"""One module a command: `configure` adds its options and `run` returns its exit status."""
