"""From the data folder to the weights that ship."""
