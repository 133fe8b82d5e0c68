"""Bring the header of an older model file up to date. Tensors never change their meaning."""

from typing import Any

from scanner.models.geometry import GEOMETRIES

Header = dict[str, Any]


def from_format_1(header: Header) -> Header:
    """Format 1 left these values to the program."""
    virus = {"log_odds": 3.0, "limit_shift": 1.5, "without": ["repeat"]}
    return header | {"virus": virus} | {name: _clade(header[name]) for name in GEOMETRIES}


def _clade(old: Header) -> Header:
    limits = old["limits"]
    return {
        "architecture": old["architecture"],
        "geometry": old["shape"],
        "screen": _terms(old["screen"]),
        "weights": _terms(old["judge"]),
        "limits": {name: limits[name] for name in ("sieve", "fold", "cutoff")}
        | {
            "satellite": 0.7,
            "family_credit": 8.0,
            "strand_margin": 3.0,
            "ordinary_length": 150,
            "small_input": 3e6,
        },
        "copy_rules": {"free_copies": 3, "whole_quantile": 0.2, "depth_quantile": 0.15},
        "bare": {"offset": limits["ready"], "slopes": limits["ready_slopes"], "most_index": 1.5},
        "match_rules": {
            "seed_only": -2.0,
            "worst_place": -7.0,
            "recognised": 14.0,
            "widespread": 16,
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
        "hairpin": taken("bias", "gate", "classifier", "stability") | {"stable": 0.55},
        "family": taken("anchor", "other", "widespread")
        | {"bias": old["family_bias"], "most_widespread": 18.0, "most_other": 12.0},
        "repeat": taken("excess", "tandem", "monotony", "excuse") | {"tandem_noise": 0.05},
        "cluster": {"ratio": old["cluster"], "reach": 2000},
    }


MIGRATIONS = {1: from_format_1}  # each leads to the next format
