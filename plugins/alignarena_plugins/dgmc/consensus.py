"""The consensus steps."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from alignarena import Refusal
from alignarena_plugins.dgmc import ConsensusOptions
from alignarena_plugins.dgmc.layers import Neighbourhoods, Network
from alignarena_plugins.dgmc.pairs import Pairs


class Consensus(nn.Module):
    def __init__(self, options: ConsensusOptions, like: Neighbourhoods) -> None:
        super().__init__()
        self.options = options
        self.network: nn.Module = Network(like, options.colours, options.width, options.layers)
        # The MLP's first linear map is the network's last, which runs on nodes and not on pairs.
        self.judge: nn.Module = nn.Sequential(nn.ReLU(inplace=True), _falling(options.width))

    def forward(
        self,
        scores: Tensor,
        pairs: Pairs,
        graphs: Neighbourhoods,
        steps: Iterable[int],
        rng: np.random.Generator,
    ) -> Tensor:
        """log S after the steps."""
        sinkhorn = self.options.normalise == "sinkhorn"
        for _ in steps:
            matching = pairs.matching(scores, sinkhorn)
            colours = self._colours(len(scores), rng).to(scores.device)
            scores = scores + self.update(matching, colours, pairs, graphs)
        return pairs.logits(scores, sinkhorn)

    def update(
        self, matching: Tensor, colours: Tensor, pairs: Pairs, graphs: Neighbourhoods
    ) -> Tensor:
        return self.judge(self.differences(matching, colours, pairs, graphs)).squeeze(2)

    def differences(
        self, matching: Tensor, colours: Tensor, pairs: Pairs, graphs: Neighbourhoods
    ) -> Tensor:
        both = torch.cat([colours, pairs.carry(matching, colours)])
        source, target = self.network(both, graphs).split(graphs.sizes)
        return source[:, None] + pairs.spread(-target)

    def _colours(self, n: int, rng: np.random.Generator) -> Tensor:
        count = self.options.colours
        if self.options.colouring == "random":
            return torch.from_numpy(rng.standard_normal((n, count), np.float32))
        if n > count:
            raise Refusal(f"an identity colouring of {n} nodes needs colours={n}")
        return torch.eye(n, count)


def _falling(width: int) -> nn.Linear:
    """Starts as a penalty on any difference, so that training need only improve on that."""
    linear = nn.Linear(width, 1, bias=False)
    nn.init.constant_(linear.weight, -8 / width)
    return linear
