"""H-DNN: a decision tree with a network in each node."""
