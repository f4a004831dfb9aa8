"""One source in, one result out. It queues nothing: its caller does."""
