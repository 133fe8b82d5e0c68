"""mirscan's network in Flax, which trains it."""

from typing import Any

import flax.linen as nn
import jax
from flax.traverse_util import unflatten_dict

from scanner.models.device import in_full_precision
from scanner.models.stem.columns import TOKENS
from scanner.models.stem.wiring import EMBEDDING, forward, shape_of


class StemNetwork(nn.Module):
    """The `Layers` of `wiring.forward`, whose outputs it gives without the pooled channels."""

    width: int
    layers: int
    stride: int

    @nn.compact
    def __call__(self, tokens: jax.Array, dropout: jax.Array | None = None) -> Any:
        return forward(self, tokens, dropout)[:, : -self.width]

    @nn.nowrap
    def embed(self, tokens: jax.Array) -> Any:
        table = self.param("embedding", nn.initializers.normal(1.0), (TOKENS, EMBEDDING))
        return self.dense("input", table[tokens].reshape(*tokens.shape[:2], -1), self.width)

    @nn.nowrap
    def dense(self, name: str, x: jax.Array, width: int, bias: bool = True) -> jax.Array:
        return nn.Dense(width, use_bias=bias, name=name)(x)

    @nn.nowrap
    def block(self, name: str, x: jax.Array, dilation: int, scale: float, kept: Any) -> jax.Array:
        convolve = nn.Conv(self.width, (3,), kernel_dilation=dilation, name=name)
        return x + scale * convolve(nn.relu(x) if kept is None else nn.relu(x) * kept)


@in_full_precision
def apply(weights: dict[str, Any], tokens: jax.Array, dropout: jax.Array | None = None) -> Any:
    parameters = {"params": unflatten_dict(weights, sep="/")}
    return StemNetwork(*shape_of(weights)).apply(parameters, tokens, dropout)
