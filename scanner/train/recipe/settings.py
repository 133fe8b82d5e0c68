"""The numbers of a model that are set and not fitted, and where each fit starts."""

from dataclasses import replace

from scanner.evidence.traits import TRAITS
from scanner.models.families import MatchRules
from scanner.models.model import CopyRules, Limits, TermWeights, VirusRules, reweighted

_MATCH_RULES = MatchRules(
    seed_only=-2.0,
    worst_place=-7.0,
    recognised=14.0,  # chance reaches this in about one candidate of a thousand
    widespread=16,
    believed=1.0,  # a seed at a likely 5' end, and little else
    sought=12.0,  # chance gives about five such anchors in a Mb
    sought_widespread=6.0,  # and hundreds of these
    named=0.7,  # even odds
    start_bonus=8.0,
    guide_bonus=6.0,
)
# A plant's guide pairs with its targets from end to end, so its seed alone says little.
MATCH_RULES = {
    "animal": _MATCH_RULES,
    "plant": replace(_MATCH_RULES, believed=8.0, sought_widespread=10.0, named=3.0),
}
COPY_RULES = CopyRules(
    free_copies=3,  # paralogues and haplotigs
    whole_quantile=0.2,
    depth_quantile=0.15,  # even in wheat, this share of the sequence is as good as single-copy
    by_record=False,
)
# miRBase's herpesviruses have about 80 genes per Mb and an animal about one, but most viruses
# have none: this raises the odds twentyfold. Many of their genes lie in repeats.
VIRUS_RULES = VirusRules(
    log_odds=3.0,
    fold_shift=2.0,
    cutoff=-0.8,
    without=["repeat", "lineage", "paralogue", "adaptation", "density"],
)
MOST_INDEX = 1.5  # kcal/mol for each G or C; only AU-rich repeats go far beyond

FIRST_LIMITS = Limits(
    sieve=0.0,
    satellite=0.7,
    strand_margin=3.0,  # the classifier seldom overturns a greater lead
    fold=-10.5,  # looser than a scan of a large input will be
    ordinary_length=150,
    cutoff=0.0,
    small_input=3e6,  # viruses and BACs are smaller
    most_slack=0.0,
    sieve_slack=0.2,
)
_FIRST_GUESS: TermWeights = {
    "hairpin": {
        "bias": -5.0,
        "gate": 1.1,
        "classifier": 1.4,
        "stability": 4.0,
        "stable": 0.55,
        "long_loop": 0.6,
        "cut_short": 4.0,  # a gene cut at its arms loses about 5, and a false hairpin less
        "ordinary_loop": 45,
    },
    "traits": dict.fromkeys(TRAITS, 0.0),
    "family": {
        "bias": -2.0,
        "anchor": 0.7,
        "other": 0.3,
        "widespread": 2.0,
        "drift": 0.0,
        "certain": 3.0,
        "mobile": 8.0,
        "most_widespread": 18.0,
        "most_other": 12.0,
    },
    "repeat": {
        "excess": 5.0,
        "many": 2.0,
        "tandem": 12.0,
        "tandem_noise": 0.05,
        "monotony": 6.0,
        "excuse": 0.1,
    },
    "reads": {
        "silent": -0.7,
        "bias": 5.0,
        "rarity": 0.7,
        "depth": 0.3,
        "ragged": 2.0,
        "star": 1.0,
        "star_cut": 0.1,
        "guide_cut": 0.4,
        "stray": 2.0,
        "long": 2.0,
        "antisense": 2.0,
        "short": 1.5,
        "overlong": 1.5,
        "first_u": 1.0,
        "places": 1.0,
        "crowd": 0.7,
        "junk": 0.2,
        "rescue": 0.3,
        "shortest": 21,
        "longest": 23,
        "clean": 8.0,
    },
    "lineage": {"slope": 1.0, "doubt": 3.0, "absent": 0.5, "limit": 3.0},
    "paralogue": {"ratio": 30.0, "crowded": 40, "known": 0.5, "alike": 0.45},
    "cluster": {"ratio": 15.0, "reach": 2000},
}
# These learn from one genome's final list, so the few annotated genomes cannot fit them. They are
# set from those genomes' counts of genes, and accuracy changes little over a factor of two in each.
_ADAPTATION = {"known": 0.7, "floor": -7.5, "spread": 0.3}
_DENSITY = {
    "per_drifted": 2.2,
    "per_recognised": 0.02,
    "per_mb": 0.05,
    "most_unprompted": 20,
    "doubt": 6,
    "densest": 2.0,
}
SELF_CALIBRATION: dict[str, TermWeights] = {
    "animal": {"adaptation": _ADAPTATION, "density": _DENSITY},
    "plant": {"adaptation": _ADAPTATION, "density": _DENSITY | {"per_recognised": 0.35}},
}
FIRST_GUESS = {
    "animal": _FIRST_GUESS,
    "plant": reweighted(
        reweighted(
            reweighted(_FIRST_GUESS, "reads", shortest=20, longest=22),
            "hairpin",
            bias=-3.5,
            gate=0.8,
            classifier=0.8,
            ordinary_loop=200,
            cut_short=0.0,
        ),
        "family",
        bias=-3.0,
        anchor=0.7,
        widespread=1.0,
    ),
}
