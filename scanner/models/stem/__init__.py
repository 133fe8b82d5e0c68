"""mirscan's own networks, which read a stem."""
