"""Datasets, training, tuning and evaluation."""
