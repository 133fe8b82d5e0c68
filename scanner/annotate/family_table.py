"""Gene counts by family, for several genomes side by side."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from scanner.annotate.lineages import Completeness, lineages, natural_order
from scanner.formats.output.tsv import text_cell, tsv_line


def family_table(genomes: Mapping[str, Completeness]) -> Iterator[str]:
    """TSV: each family that some genome has or should have, and a column for each genome."""
    columns = list(genomes.values())
    expected = {x for families in shared_lineages(columns).values() for x in families}
    families = expected.union(*(x.counts for x in columns))
    yield tsv_line(["family", "expected", *map(text_cell, genomes)])
    for family in sorted(families, key=lambda x: (x not in expected, natural_order(x))):
        counts = (x.counts.get(family, 0) for x in columns)
        yield tsv_line([text_cell(family), "yes" if family in expected else "no", *counts])


def shared_lineages(genomes: Sequence[Completeness]) -> dict[str, list[str]]:
    """In each kingdom, the narrowest lineage that holds all its genomes, and what it expects."""
    table = lineages()
    kingdoms = defaultdict(list)
    for genome in genomes:
        if genome.expected:
            *_, kingdom = table.path(genome.lineage)
            kingdoms[kingdom].append(genome)
    shared = {}
    for members in kingdoms.values():
        paths = [list(table.path(x.lineage)) for x in members]
        name = next(x for x in paths[0] if all(x in path for path in paths))
        # A family that a genome's model cannot name is in its lineage's list, and not in its own.
        unnamed = {
            f for x in members for f in table.tree[x.lineage].expected if f not in x.expected
        }
        shared[name] = [family for family in table.tree[name].expected if family not in unnamed]
    return shared
