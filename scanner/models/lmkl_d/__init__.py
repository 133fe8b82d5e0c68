"""LMKL-D: a support vector machine with localised and deep kernels."""
