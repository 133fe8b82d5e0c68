"""Writing a scan: each format, and where it goes."""
