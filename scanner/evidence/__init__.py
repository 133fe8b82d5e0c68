"""The terms of a score, a module each, and the scorer that adds them up."""
