"""mirscan's own architecture, trained on each paper's training split alone."""

from cl_pmi import on_all, scored
from figures import CL_PMI_METRICS, LMKL_D_METRICS, metrics, print_table, spread
from lmkl_d import DRAWS
from sets import Sets

from scanner.models.stem.classifier import HairpinNet
from scanner.train.labelled import Labelled, split
from scanner.train.stem import classifier as hairpin_training

HELD = 0.1  # of each training set, to set the threshold on


def fit(data: Labelled) -> HairpinNet:
    return hairpin_training.fit(*split(data, seed=0, fraction=HELD), seed=0)


def main(sets: Sets) -> None:
    print_table(["set", "model", *CL_PMI_METRICS], on_all(sets, "mirscan", fit))
    runs = []
    for draw in range(DRAWS):
        train, test = (sets.lmkl_d.take(rows) for rows in sets.lmkl_d_draw(draw))
        (result,) = sets.cached(f"mirscan-draw{draw}", scored, fit, train, test)
        runs.append(metrics(*result))
    row = ["mirscan", *(spread(runs, metric, 100) for metric in LMKL_D_METRICS)]
    print_table(["", *LMKL_D_METRICS], [row])


if __name__ == "__main__":
    main(Sets.from_command_line(__doc__))
