"""Train mirscan's own networks."""
