"""Access, accounts, and each person's stars, views and news."""
