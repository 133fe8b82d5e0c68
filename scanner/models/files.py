"""A model as one safetensors file. Loading one runs no code from it."""

import hashlib
import json
from dataclasses import asdict, fields
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from scanner.errors import DataError
from scanner.models.families import Families, MatchRules
from scanner.models.geometry import GEOMETRIES, Geometry
from scanner.models.migrations import MIGRATIONS
from scanner.models.model import BareScore, CladeModel, CopyRules, Limits, Model, VirusRules
from scanner.models.protocol import Classifier, Tensors
from scanner.models.signatures import Signatures
from scanner.models.tensors import as_type, nest, unnest
from scanner.stems import Scoring

FORMAT_VERSION = 2
DEFAULT_MODEL = "mirscan"
WEIGHTS = Path(__file__).with_name("weights")
# A shipped model is named for its architecture. The published ones import JAX, so all load late.
ARCHITECTURES = {
    "mirscan": ("stem", "HairpinNet"),
    "cl-pmi": ("cl_pmi", "ClPmi"),
    "lmkl-d": ("lmkl_d", "LmklD"),
    "h-dnn": ("h_dnn", "HDnn"),
}
_NAMES = ("names", "conserved")  # the fields of Families that are not arrays


def model_path(name_or_path: str | Path) -> Path:
    if name_or_path in ARCHITECTURES:
        return WEIGHTS / f"{name_or_path}.safetensors"
    return Path(name_or_path)


def load_model(name_or_path: str | Path) -> Model:
    """A shipped model by its name, or any by its file."""
    path = model_path(name_or_path)
    if not path.is_file():
        shipped = ", ".join(ARCHITECTURES)
        raise DataError(f"{name_or_path}: no such model file; the shipped models are {shipped}")
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["mirscan"])
            if header["version"] > FORMAT_VERSION:
                raise DataError(
                    f"{path}: this model is in format {header['version']}, and this mirscan reads "
                    f"up to {FORMAT_VERSION}; upgrade mirscan"
                )
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if (checksum := header.pop("sha256")) != _digest(header, tensors):
            raise DataError(f"{path}: this model file is damaged (its checksum is wrong)")
        for version in range(header["version"], FORMAT_VERSION):
            header, tensors = MIGRATIONS[version](header, tensors)
        animal, plant = (_load_clade(header[x], unnest(x, tensors)) for x in GEOMETRIES)
        signatures = Signatures(**unnest("signatures", tensors))
        return Model(
            **header["about"],
            animal=animal,
            plant=plant,
            virus=VirusRules(**header["virus"]),
            signatures=signatures,
            checksum=checksum[:12],
        )
    except OSError as error:
        raise DataError(f"{path}: {error.strerror or error}") from error
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise DataError(
            f"{path}: not a mirscan model, or a damaged one; `mirscan train` writes them"
        ) from error


def model_bytes(model: Model) -> bytes:
    about = {"name": model.name, "training_data": model.training_data, "source": model.source}
    header: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "about": about,
        "virus": asdict(model.virus),
    }
    tensors = nest("signatures", asdict(model.signatures))
    for name in GEOMETRIES:
        header[name], own = _dump_clade(model.of(name))
        tensors |= nest(name, own)
    tensors = {name: np.array(value, order="C") for name, value in tensors.items()}
    header["sha256"] = _digest(header, tensors)
    return save(tensors, {"mirscan": json.dumps(header)})


def _digest(header: dict[str, Any], tensors: Tensors) -> str:
    digest = hashlib.sha256(json.dumps(header).encode())
    for name, value in sorted(tensors.items()):
        digest.update(f"{name} {value.dtype.name} {value.shape}".encode() + value.tobytes())
    return digest.hexdigest()


def _dump_clade(clade: CladeModel) -> tuple[dict[str, Any], Tensors]:
    families = {x.name: getattr(clade.families, x.name) for x in fields(Families)}
    header = {
        "architecture": clade.classifier.architecture,
        "geometry": asdict(clade.geometry),
        "screen": clade.screen,
        "weights": clade.weights,
        "limits": asdict(clade.limits),
        "copy_rules": asdict(clade.copy_rules),
        "bare": asdict(clade.bare),
        "match_rules": asdict(families.pop("rules")),
    } | {name: families.pop(name) for name in _NAMES}
    tensors = nest("sieve", as_type(clade.sieve, np.float16)) | nest(
        "gate", as_type(clade.gate, np.float16)
    )
    tensors |= nest("classifier", clade.classifier.to_tensors()) | nest("families", families)
    return header, tensors | {"false_calls": clade.false_calls}


def _load_clade(header: dict[str, Any], tensors: Tensors) -> CladeModel:
    module, name = ARCHITECTURES[header["architecture"]]
    architecture: type[Classifier] = getattr(
        import_module(f"scanner.models.{module}.classifier"), name
    )
    names, conserved = (tuple(header[x]) for x in _NAMES)
    return CladeModel(
        geometry=Geometry(
            **header["geometry"] | {"scoring": Scoring(*header["geometry"]["scoring"])}
        ),
        sieve=as_type(unnest("sieve", tensors), np.float32),
        gate=as_type(unnest("gate", tensors), np.float32),
        classifier=architecture.from_tensors(unnest("classifier", tensors)),
        families=Families(
            MatchRules(**header["match_rules"]), names, conserved, **unnest("families", tensors)
        ),
        screen=header["screen"],
        weights=header["weights"],
        copy_rules=CopyRules(**header["copy_rules"]),
        bare=BareScore(**header["bare"]),
        limits=Limits(**header["limits"]),
        false_calls=tensors["false_calls"],
    )
