"""The tabular features that LMKL-D and H-DNN read."""
