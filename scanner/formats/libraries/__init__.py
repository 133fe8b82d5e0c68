"""Small-RNA libraries: any file of reads, as distinct trimmed sequences with counts."""

from scanner.formats.libraries.library import Library, read_libraries

__all__ = ["Library", "read_libraries"]
