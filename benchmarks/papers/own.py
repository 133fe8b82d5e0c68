"""mirscan's own architecture, trained on each paper's training split alone."""

from cl_pmi import on_test_sets, scored
from figures import CL_PMI_METRICS, LMKL_D_METRICS, metrics, print_table, spread
from lmkl_d import DRAWS
from sets import Sets

from scanner.learn.hairpin_training import fit


def main(sets: Sets) -> None:
    print_table(["set", "model", *CL_PMI_METRICS], list(on_test_sets(sets, "mirscan", fit)))
    runs = []
    for draw in range(DRAWS):
        train, test = (sets.lmkl_d.take(rows) for rows in sets.lmkl_d_draw(draw))
        _, result = sets.cached(f"mirscan-draw{draw}", scored, fit, train, test)
        runs.append(metrics(*result))
    row = ["mirscan", *(spread(runs, metric, 100) for metric in LMKL_D_METRICS)]
    print_table(["", *LMKL_D_METRICS], [row])


if __name__ == "__main__":
    main(Sets.from_command_line(__doc__))
