"""What the name of an output promises: a format, and a compression."""

from pathlib import Path
from typing import Literal

from scanner.errors import UsageError

Compression = Literal["gz", "bz2", "xz", "zst"]

_COMPRESSIONS: dict[str, Compression] = {
    ".gz": "gz",
    ".bgz": "gz",
    ".bz2": "bz2",
    ".xz": "xz",
    ".zst": "zst",
}
_SYNONYMS = {"gff": "gff3", "tab": "tsv", "htm": "html"}
_SYNONYMS |= dict.fromkeys(("fa", "fna", "fas", "fsa", "ffn"), "fasta")
_FORMATS = {
    *("gff3", "gff2", "gtf", "bed", "bb", "bigbed", "bedgraph", "wig", "bw", "vcf", "sam", "bam"),
    *("fasta", "fastq", "fq", "gb", "gbk", "gbff", "genbank", "embl", "2bit"),
    *("tsv", "csv", "xls", "xlsx", "ods", "parquet", "feather", "h5", "rds", "sqlite"),
    *("json", "jsonl", "xml", "yaml", "yml", "toml", "html", "pdf", "docx", "png", "svg"),
    *("zip", "tar", "tgz", "7z"),
}


def compression_of(path: str | Path) -> Compression | None:
    return _COMPRESSIONS.get(Path(path).suffix.lower())


def promised_format(path: str | Path) -> str | None:
    """The format that a file of this name would be taken for, if any.

    >>> promised_format("hits.GFF.GZ"), promised_format("hits.csv"), promised_format("hits.txt")
    ('gff3', 'csv', None)
    """
    name = Path(Path(path).stem if compression_of(path) else path)
    suffix = name.suffix.lower().removeprefix(".")
    suffix = _SYNONYMS.get(suffix, suffix)
    return suffix if suffix in _FORMATS else None


def check_name(path: str | Path, format: str) -> None:
    """Refuse a name that promises another format than the one that will be written."""
    if (promised := promised_format(path)) and promised != format:
        raise UsageError(
            f"the name {path} promises {promised.upper()}, and this output is {format.upper()}: "
            f"end the name in .{format}"
        )
