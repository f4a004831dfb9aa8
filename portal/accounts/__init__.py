"""Users, and each one's stars, history, saved views and notices."""
