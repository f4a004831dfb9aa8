"""A page's labels and dates, which belongs to which, and the dictionary that knows them."""
