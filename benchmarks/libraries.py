"""CPU time and memory of reading a large simulated library, in each format.

python benchmarks/libraries.py FOLDER [MILLIONS]

15% of the reads have an insert of their own. The files are kept in FOLDER for the next run.
"""

import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import simulated_reads as simulated

DISTINCT_SHARE = 0.15
# VmHWM, since the peak that getrusage reports is inherited from this large process.
MEASURE = """
import re, sys, time
from scanner.formats.libraries import read_libraries
(library,) = read_libraries(sys.argv[1:])
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
print(library.name, library.reads, len(library.words), f"{time.process_time():.1f}", peak >> 10)
"""


def make_inserts(reads: int) -> Counter[str]:
    rng = random.Random(0)
    distinct = int(reads * DISTINCT_SHARE)
    inserts = [simulated.random_dna(rng, rng.randint(18, 30)) for _ in range(distinct)]
    zipf = [1 / rank for rank in range(1, distinct + 1)]
    return Counter(inserts + rng.choices(inserts, zipf, k=reads - distinct))


def raw(inserts: Counter[str], kit: str) -> list[str]:
    """Reads of 75 nt, one in four with a sequencing error past base 30."""
    rng = random.Random(0)
    reads = simulated.raw_reads(inserts, simulated.KITS[kit])
    for index in range(0, len(reads), 4):
        at = rng.randrange(30, 75)
        reads[index] = reads[index][:at] + rng.choice("ACGT") + reads[index][at + 1 :]
    return reads


def main(folder: Path, millions: float) -> None:
    inserts = make_inserts(int(millions * 1e6))
    name = "NB501365:228:H5NCJAFXY:2:21304:{number}:12914 1:N:0:ATCACG"
    writers = {
        "trimmed.fq.gz": lambda path: simulated.write_fastq(
            path, simulated.trimmed_reads(inserts), name
        ),
        "truseq.fq.gz": lambda path: simulated.write_fastq(path, raw(inserts, "truseq"), name),
        "qiaseq.fq.gz": lambda path: simulated.write_fastq(path, raw(inserts, "qiaseq"), name),
        "collapsed.fa.gz": lambda path: simulated.write_collapsed(path, inserts),
    }
    folder.mkdir(parents=True, exist_ok=True)
    print("file reads distinct CPU_s MB", flush=True)
    for file, write in writers.items():
        if not (path := folder / f"{millions:g}M_{file}").exists():
            write(path)
        subprocess.run([sys.executable, "-c", MEASURE, path], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 2)
