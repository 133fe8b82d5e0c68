"""mirscan's own classifier: an ensemble of stem networks on the folded structure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin
from scanner.models.geometry import NO_FLANK
from scanner.models.protocol import Tensors
from scanner.models.stem.columns import BLANK, PAIRED, Columns, lay_out
from scanner.models.stem.predictions import Prediction, predict_stems
from scanner.models.stem.whole_record import RECORD_SHAPES, record_logits
from scanner.models.tensors import require_shapes
from scanner.stems import stems_of

RECORD_SHARE = 2 / 3  # of the vote, where there is an outline network


@dataclass(frozen=True)
class HairpinNet:
    architecture: ClassVar[str] = "mirscan"

    ensemble: tuple[Tensors, ...]
    columns: int
    flank: int  # nt beyond the stem that it was trained to see
    offset: float = 0.0  # added to the networks' logit
    knows_arms: bool = False  # whether its heads for the cuts and the guide were trained
    outline: Tensors | None = None  # only if trained on ready hairpins; flanks are then ignored

    def logits(self, hairpins: Sequence[Hairpin]) -> NDArray[np.float32]:
        logits = self.read(self.columns_of(hairpins).tokens).logits
        if self.outline is None:
            return logits
        whole = record_logits(self.outline, hairpins) + np.float32(self.offset)
        return (logits + RECORD_SHARE * (whole - logits)).astype(np.float32)

    def columns_of(self, hairpins: Sequence[Hairpin]) -> Columns:
        if self.outline is not None:
            hairpins = [replace(x, upstream="", downstream="") for x in hairpins]
        return lay_out(stems_of(hairpins)[0], self.columns, self.flank)

    def read(self, tokens: NDArray[np.uint8]) -> Prediction:
        reading = predict_stems(self.ensemble, tokens)
        logits = reading.logits
        if self.knows_arms and self.flank > NO_FLANK:
            # The motifs in the flanks differ between phyla, and nematodes lack them. So the hairpin
            # is also read bare, and has half the vote.
            in_stem = np.maximum.accumulate(tokens[:, ::-1], axis=1)[:, ::-1] >= PAIRED
            bare = predict_stems(self.ensemble, np.where(in_stem, tokens, np.uint8(BLANK)))
            logits = (logits + bare.logits) / 2
        return replace(reading, logits=logits + np.float32(self.offset))

    def to_tensors(self) -> Tensors:
        layout = [len(self.ensemble), self.columns, self.flank, self.knows_arms]
        tensors: Tensors = {"layout": np.array(layout), "offset": np.array([self.offset])}
        for member, weights in enumerate(self.ensemble):
            tensors |= nest(str(member), halved(weights))
        return tensors | nest("outline", self.outline or {})

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> Self:
        members, columns, flank, knows_arms = tensors["layout"].tolist()
        if members < 1:
            raise ValueError("the ensemble is empty")
        ensemble = (network_from(unnest(str(member), tensors)) for member in range(members))
        offset, stored = tensors["offset"].item(), unnest("outline", tensors)
        outline = require_shapes(stored, RECORD_SHAPES) if stored else None
        return cls(tuple(ensemble), columns, flank, offset, bool(knows_arms), outline)


def nest(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}/{name}": value for name, value in tensors.items()}


def unnest(prefix: str, tensors: Tensors) -> Tensors:
    start = f"{prefix}/"
    return {k.removeprefix(start): value for k, value in tensors.items() if k.startswith(start)}


def halved(weights: Tensors) -> Tensors:
    return {name: value.astype(np.float16) for name, value in weights.items()}


def network_from(tensors: Tensors) -> Tensors:
    return {name: value.astype(np.float32) for name, value in tensors.items()}
