"""The sources of candidates, a module each. What one drops, another can still bring in."""
