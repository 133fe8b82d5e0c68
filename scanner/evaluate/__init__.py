"""Known genes, and how well a list of calls finds them."""
