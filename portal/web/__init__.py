"""Views, forms, the admin and exports."""
