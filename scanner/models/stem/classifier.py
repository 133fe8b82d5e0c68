"""mirscan's own classifier: an ensemble of stem networks on the folded structure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin
from scanner.models.geometry import NO_FLANK
from scanner.models.protocol import Classifier, StemPredictor, Tensors
from scanner.models.stem.columns import BLANK, PAIRED, Columns, lay_out
from scanner.models.stem.predictions import Prediction, predict_stems
from scanner.models.stem.whole_record import record_from, record_logits
from scanner.models.tensors import as_type, nest, unnest
from scanner.stems import stems_of

# Fine-tuned weights are averaged with the first ones (Wortsman et al. 2022, WiSE-FT), which keeps
# what a few genes cannot teach: other families, the cuts and the guide.
TUNED_SHARE = 0.5


@dataclass(frozen=True)
class HairpinNet(Classifier):
    architecture: ClassVar[str] = "mirscan"

    ensemble: tuple[Tensors, ...]
    columns: int
    flank: int  # nt beyond the stem that it was trained to see
    offset: float = 0.0  # added to the networks' logit
    knows_arms: bool = False  # whether its heads for the cuts and the guide were trained
    record: Tensors | None = None  # a network on the whole record; flanks are then ignored
    record_share: float = 2 / 3  # of the vote

    def logits(self, hairpins: Sequence[Hairpin]) -> NDArray[np.float32]:
        logits = self.predict(self.columns_of(hairpins).tokens).logits
        if self.record is None:
            return logits
        whole = record_logits(self.record, hairpins) + np.float32(self.offset)
        return (logits + self.record_share * (whole - logits)).astype(np.float32)

    def columns_of(self, hairpins: Sequence[Hairpin]) -> Columns:
        if self.record is not None:
            hairpins = [replace(x, upstream="", downstream="") for x in hairpins]
        return lay_out(stems_of(hairpins)[0], self.columns, self.flank)

    @property
    def stem_predictor(self) -> StemPredictor | None:
        return self.predict if self.knows_arms else None

    def blended_with(self, tuned: Self) -> Self:
        ensemble = (
            {name: x + TUNED_SHARE * (new[name] - x) for name, x in old.items()}
            for old, new in zip(self.ensemble, tuned.ensemble, strict=True)
        )
        rounded = (as_type(as_type(x, np.float16), np.float32) for x in ensemble)
        return replace(self, ensemble=tuple(rounded))

    def predict(self, tokens: NDArray[np.uint8]) -> Prediction:
        prediction = predict_stems(self.ensemble, tokens)
        logits = prediction.logits
        if self.knows_arms and self.flank > NO_FLANK:
            # The motifs in the flanks differ between phyla, and nematodes lack them. So the hairpin
            # is also read bare, and has half the vote.
            in_stem = np.maximum.accumulate(tokens[:, ::-1], axis=1)[:, ::-1] >= PAIRED
            bare = predict_stems(self.ensemble, np.where(in_stem, tokens, np.uint8(BLANK)))
            logits = (logits + bare.logits) / 2
        return replace(prediction, logits=logits + np.float32(self.offset))

    def to_tensors(self) -> Tensors:
        layout = [len(self.ensemble), self.columns, self.flank, self.knows_arms]
        tensors: Tensors = {"layout": np.array(layout), "offset": np.array([self.offset])}
        tensors["record_share"] = np.array([self.record_share])
        for member, weights in enumerate(self.ensemble):
            tensors |= nest(str(member), as_type(weights, np.float16))
        return tensors | nest("outline", self.record or {})

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> Self:
        members, columns, flank, knows_arms = tensors["layout"].tolist()
        if members < 1:
            raise ValueError("the ensemble is empty")
        ensemble = (as_type(unnest(str(member), tensors), np.float32) for member in range(members))
        offset, stored = tensors["offset"].item(), unnest("outline", tensors)
        record = record_from(stored) if stored else None
        share = tensors["record_share"].item() if "record_share" in tensors else 2 / 3  # format 1
        return cls(tuple(ensemble), columns, flank, offset, bool(knows_arms), record, share)
