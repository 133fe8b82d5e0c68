"""The sizes of CL-PMI's layers, and the shapes of its weights."""

from typing import NamedTuple

from scanner.models.tensors import Shapes

BRANCHES = {"sequence": 4, "structure": 3}  # the size of each one's alphabet


class Layout(NamedTuple):
    """A model file holds these, in this order."""

    width: int  # nt read
    taps: int  # nt under a filter
    filters: int  # in each branch
    pool: int  # nt to a step of the LSTM
    units: int  # of the LSTM, in each direction
    dense: int

    @property
    def steps(self) -> int:
        return self.width // self.pool

    def weight_shapes(self) -> Shapes:
        """The LSTM's tensors hold both directions, with the gates side by side."""
        pooled, gates = len(BRANCHES) * self.filters, 4 * self.units
        norms = {"pooled": pooled, "lstm": 2 * self.units, "dense": self.dense, "relu": self.dense}
        return {
            **{f"{name}.kernel": (self.taps * n, self.filters) for name, n in BRANCHES.items()},
            **{f"{name}.bias": (self.filters,) for name in BRANCHES},
            "lstm.kernel": (2, pooled, gates),
            "lstm.recurrent": (2, self.units, gates),
            "lstm.bias": (2, gates),
            "dense.kernel": (self.steps * 2 * self.units, self.dense),
            "output.kernel": (self.dense, 1),
            "output.bias": (1,),
            **{
                f"{name}.{part}": (size,)
                for name, size in norms.items()
                for part in ("gain", "shift", "mean", "deviation")
            },
        }
