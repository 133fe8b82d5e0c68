"""From sequence to a stem, and from a stem to its arms."""
