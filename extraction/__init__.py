"""Pure functions over a page: no Django, no network, and no knowledge of any theme."""
