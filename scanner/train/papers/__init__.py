"""Train the three published classifiers."""
