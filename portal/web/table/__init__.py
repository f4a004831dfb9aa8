"""A view's cells, controls, pictures and exports."""
