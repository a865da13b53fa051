"""Error rates, and the search for the weights that lower them."""
