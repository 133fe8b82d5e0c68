"""Bring an older model file up to date. It lacks the newer terms, and keeps its scores."""

from typing import Any

import numpy as np

from scanner.models.protocol import Tensors

Header = dict[str, Any]


def from_format_1(header: Header, tensors: Tensors) -> tuple[Header, Tensors]:
    """Format 1 left these values to the program."""
    cutoff = header["animal"]["limits"]["cutoff"] + 1.5
    new = {"virus": {"log_odds": 3.0, "fold_shift": 1.5, "cutoff": cutoff, "without": ["repeat"]}}
    for name, longest, kept_loop in ("animal", 460, 8), ("plant", 660, 40):
        new[name] = _clade(header[name], longest, kept_loop)
        families, profiles = len(header[name]["names"]), len(tensors[f"{name}/families/seed"])
        tensors = tensors | {
            f"{name}/families/mobile": np.zeros(families, bool),
            f"{name}/families/repertoires": np.zeros((0, families), np.uint8),
            f"{name}/families/length": np.zeros(profiles, np.uint8),
        }
    return header | new, tensors


def _clade(old: Header, longest: int, kept_loop: int) -> Header:
    limits = old["limits"]
    return {
        "architecture": old["architecture"],
        "geometry": old["shape"]
        | {
            "longest": longest,
            "kept_loop": kept_loop,
            "arm_lengths": [0.0] * 8,
            "overhang_cost": 0.0,
            "read_bonus": 4.0,
        },
        "screen": _terms(old["screen"]),
        "weights": _terms(old["judge"]),
        "limits": {name: limits[name] for name in ("sieve", "fold", "cutoff")}
        | {
            "satellite": 0.7,
            "most_slack": 4.0,
            "sieve_slack": 0.0,
            "strand_margin": 3.0,
            "ordinary_length": 150,
            "small_input": 3e6,
        },
        "copy_rules": {
            "free_copies": 3,
            "whole_quantile": 0.2,
            "depth_quantile": 0.15,
            "by_record": False,
        },
        "bare": {
            "offset": limits["ready"],
            "slopes": [*limits["ready_slopes"], 0.0, 0.0],
            "most_index": 1.5,
            "either": 0.0,
        },
        "match_rules": {
            "seed_only": -2.0,
            "worst_place": -7.0,
            "recognised": 14.0,
            "widespread": 16,
            "believed": 14.0,
            "sought": 12.0,
            "sought_widespread": 12.0,
            "named": 3.0,
            "start_bonus": 8.0,
            "guide_bonus": 6.0,
        },
        "names": old["names"],
        "conserved": old["conserved"],
    }


def _terms(old: Header) -> Header:
    def taken(*names: str) -> Header:
        return {name: old[name] for name in names}

    return {
        "hairpin": taken("bias", "gate", "classifier", "stability")
        | {"stable": 0.55, "long_loop": 0.0, "cut_short": 0.0, "ordinary_loop": 60},
        "family": taken("anchor", "other", "widespread")
        | {
            "bias": old["family_bias"],
            "most_widespread": 18.0,
            "most_other": 12.0,
            "drift": 0.0,
            "certain": 0.0,
            "mobile": 0.0,
        },
        "repeat": taken("excess", "tandem", "monotony", "excuse")
        | {"tandem_noise": 0.05, "many": 0.0},
        "cluster": {"ratio": old["cluster"], "reach": 2000},
    }


MIGRATIONS = {1: from_format_1}  # each leads to the next format
