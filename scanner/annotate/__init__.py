"""What a genome paper needs of hits: names, known or novel, gene context, and lineages."""
