"""The spool that holds a genome, and the readers that fill it."""
