"""mirscan finds microRNA precursors in whole genomes."""

__version__ = "0.2.0"
