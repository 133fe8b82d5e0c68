"""The numbers of a model that are set and not fitted, and where each fit starts."""

from scanner.models.model import CopyRules, Limits, TermWeights, VirusRules

COPY_RULES = CopyRules(
    free_copies=3,  # paralogues and haplotigs
    whole_quantile=0.2,
    depth_quantile=0.15,  # even in wheat, this share of the sequence is as good as single-copy
)
# miRBase's herpesviruses have about 80 genes per Mb and an animal about one, but most viruses
# have none: this raises the odds twentyfold. Many of their genes lie in repeats.
VIRUS_RULES = VirusRules(log_odds=3.0, limit_shift=1.5, without=["repeat"])
MOST_INDEX = 1.5  # kcal/mol for each G or C; only AU-rich repeats go far beyond

FIRST_LIMITS = Limits(
    sieve=0.0,
    satellite=0.7,
    family_credit=8.0,
    strand_margin=3.0,  # the classifier seldom overturns a greater lead
    fold=-9.5,  # looser than any scan will be
    ordinary_length=150,
    cutoff=0.0,
    small_input=3e6,  # viruses and BACs are smaller
)
FIRST_GUESS: TermWeights = {
    "hairpin": {"bias": -6.0, "gate": 1.2, "classifier": 1.2, "stability": 0.0, "stable": 0.55},
    "family": {
        "bias": -2.0,
        "anchor": 0.9,
        "other": 0.3,
        "widespread": 1.0,
        "most_widespread": 18.0,
        "most_other": 12.0,
    },
    "repeat": {
        "excess": 11.0,
        "tandem": 15.0,
        "tandem_noise": 0.05,
        "monotony": 8.0,
        "excuse": 0.1,
    },
    "cluster": {"ratio": 15.0, "reach": 2000},
}
