"""The classifiers, and the files that hold their weights."""
