"""mirscan's own architecture, trained on each paper's training split alone.

A tenth of the split sets the threshold. The network on the whole record's length, energy and
composition has two thirds of the vote. It was designed within the training splits, which flatters
cross-validation slightly.
"""

from functools import partial
from pathlib import Path

import scanner
from benchmarks.pages import publish
from benchmarks.papers import cl_pmi, lmkl_d
from benchmarks.papers.sets import Sets, benchmark
from scanner.models.protocol import Classifier
from scanner.train.labelled import Labelled, split
from scanner.train.stem import classifier as training

HELD = 0.1  # of each training set, to set the threshold on


def fit(data: Labelled) -> Classifier:
    return training.fit(*split(data, seed=0, fraction=HELD), seed=0)


@benchmark(__doc__)
def main(sets: Sets, page: Path | None) -> None:
    modules = sorted(Path(scanner.__file__).parent.rglob("stem/*.py"))
    trial = cl_pmi.Trial(sets, (HELD, [path.read_bytes() for path in modules]), fit)
    publish("own", partial(cl_pmi.print_metrics, trial.on_folds() | trial.on_test_sets()), page)
    sequences, labels = sets.lmkl_d
    data = Labelled(sets.folded("lmkl-d-folds", sequences), labels)
    runs = [trial.scored(*map(data.take, sets.lmkl_d_draw(k)))[0] for k in range(lmkl_d.DRAWS)]
    publish("own-lmkl-d", partial(lmkl_d.print_metrics, {"mirscan": runs}), page)


if __name__ == "__main__":
    main()
