"""Compare the four architectures as the last stage of a scan.

    python benchmarks/last_stage.py DATA WORK [--docs docs]

Each takes its place in the model that was fitted without the genome, so all four meet the same
candidates. "Classifier alone" ranks the calls of the default model by its logit, without flanks.
"""

from dataclasses import replace

import numpy as np
from pages import header, row
from runs import WEIGHTS
from scans import Scans, command

from scanner.folding import fold
from scanner.models.files import ARCHITECTURES, DEFAULT_MODEL, load_model
from scanner.models.model import Model

CLADES = {"fly": "animal", "arabidopsis": "plant"}


def with_classifier(name: str, clade: str):
    rival = load_model(WEIGHTS / f"{name}.safetensors").of(clade)

    def change(model: Model) -> Model:
        own = model.of(clade)
        weights = {**own.weights, "hairpin": rival.weights["hairpin"]}
        return model.with_clade(clade, own.with_classifier(rival.classifier, weights))

    return rival.classifier, None if name == DEFAULT_MODEL else change


def last_stage(scans: Scans) -> None:
    header(
        "genome",
        "model",
        "average precision",
        "recall at 1 false call per Mb",
        "average precision, classifier alone",
    )
    for genome, clade in CLADES.items():
        calls = scans.of(genome)
        hairpins = [fold(x.sequence) for x in calls]
        for name in ARCHITECTURES:
            classifier, change = with_classifier(name, clade)
            figures = scans.figures(genome, scans.of(genome, change=change))
            logits = np.asarray(classifier.logits(hairpins), float)
            hits = tuple(
                replace(x, score=logit, rank=0) for x, logit in zip(calls, logits, strict=True)
            )
            alone = scans.figures(genome, replace(calls, hits=hits))["average_precision"]
            row(genome, name, figures["average_precision"], figures["recall_at_1"], alone)


if __name__ == "__main__":
    command(__doc__, {"last-stage": last_stage})()
