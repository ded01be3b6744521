"""The stages of `cascade`. Each loads its compiled code only when it runs."""

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from alignarena import Alignment, Between, Context, Embedder, Embeddings, Problem, Refiner
from alignarena_plugins.cascade import constants
from alignarena_plugins.cascade.pretrained import dense_size
from alignarena_plugins.citations import cite
from alignarena_plugins.common.guard import best_supported

if TYPE_CHECKING:
    from alignarena_plugins.cascade.model import Model

_BYTES_PER_NODE, _BYTES_PER_PAIR = 2500, 600  # of the quick rounds, and of the network


class DegreeProfile(Embedder):
    """Log degree, its mean and spread among the neighbours, walk counts and clustering.

    Each number is standardised within its graph, so an even loss of edges changes it little.
    """

    name = "degree-profile"
    shared_space = True

    def embed(self, problem: Problem, context: Context) -> Embeddings:
        from alignarena_plugins.cascade.profile import profile

        return Embeddings(profile(problem.source), profile(problem.target))


class _WithModel(Refiner):
    """A refiner that works in the likelihood model, with both graphs numbered by falling degree."""

    uses = ("attributes", "weights", "directions", "types", "seeds", "similarity", "constraints")
    citation = cite("alignarena")
    developed_on = constants.DEVELOPED_ON

    def refine(self, problem: Problem, alignment: Alignment, context: Context) -> Alignment:
        from alignarena_plugins.cascade.ordering import Ordered

        ordered = Ordered.of(problem, context.rng)
        result = ordered.outward(self.in_model(ordered.model, ordered.inward(alignment), context))
        if problem.source.edge_attributes and not result.calibrated:  # the model cannot see those
            return best_supported(problem, [alignment, result])
        return result

    @abstractmethod
    def in_model(self, model: "Model", alignment: Alignment, context: Context) -> Alignment:
        """The result, in the model's numbers."""


class SparseConsensus(_WithModel):
    """Likely links vote for the pairs of their neighbours, in rounds, on a few candidates a node.

    It learns how much attributes, edge data and a similarity say. The result is one-to-one, and a
    node may stay unmatched.
    """

    name = "sparse-consensus"
    family = "consensus"
    search_space = {"profile": Between(0.25, 4.0, log=True), "damping": Between(0.0, 0.6)}

    rounds: int = Field(
        40, ge=2, le=10_000, description="Rounds over which the votes' weight rises"
    )
    k: int = Field(24, ge=1, le=1000, description="Candidates kept for each node")
    profile: float = Field(1.0, ge=0, le=100, description="Weight of the degree profiles")
    damping: float = Field(
        0.3, ge=0, lt=1, description="Share of its old weights that a node keeps"
    )
    skip_settled: bool = Field(True, description="Skip nodes around which nothing has changed")

    def memory(self, sources: int, targets: int) -> int:
        return (1000 + 60 * self.k) * max(sources, targets)

    def in_model(self, model: "Model", alignment: Alignment, context: Context) -> Alignment:
        from alignarena_plugins.cascade.pool import Pool
        from alignarena_plugins.cascade.rounds import QuickRounds
        from alignarena_plugins.cascade.steps import REPAIRS

        search = QuickRounds(context, **dict(self))
        return Pool(model, context, search).solve(alignment, REPAIRS)


class BeliefPropagation(_WithModel):
    """Belief propagation over all pairs of nodes, for graphs near the limit of what can be aligned.

    It starts a pipeline by itself, or goes on from any matcher. It estimates how many edges each
    graph has lost, and how much the other inputs say. The result is one-to-one.
    """

    name = "belief-propagation"
    family = "consensus"
    citation = cite("alignarena", "piccioli2022aligning", "ganassali2021correlation")
    can_start = True
    search_space = {"damping": Between(0.0, 0.6)}

    rounds: int = Field(60, ge=1, le=10_000, description="Most rounds of messages")
    damping: float = Field(
        0.3, ge=0, lt=1, description="Share of its old value that a message keeps"
    )
    max_messages: int = Field(
        200_000_000,
        ge=0,
        description="Most messages, one for each two directed edges; beyond it, an approximation "
        "for large degrees is used",
    )
    if_needed: bool = Field(
        False,
        description="Run only if the links so far lose edges and the work is within max_messages, "
        "and keep the likelier links",
    )

    def memory(self, sources: int, targets: int) -> int:
        pairs = sources * targets
        if self.if_needed and pairs > self.max_messages // 8:  # it will not run
            return 0
        return 64 * pairs + 10 * min(pairs**2, self.max_messages)

    def in_model(self, model: "Model", alignment: Alignment, context: Context) -> Alignment:
        from alignarena_plugins.cascade.pool import Pool
        from alignarena_plugins.cascade.propagation import Propagation, steps_in_a_round
        from alignarena_plugins.cascade.solutions import Solution
        from alignarena_plugins.cascade.steps import REPAIRS

        if self.if_needed and (
            steps_in_a_round(model.problem) > self.max_messages
            or Solution.given(alignment, model, context).is_clear
        ):
            return alignment
        search = Propagation(context, self.max_messages, self.rounds, self.damping)
        # Links that have failed would only lead to the same wrong ones.
        return Pool(model, context, search).solve(alignment, REPAIRS, not self.if_needed)


class _WithNetwork(_WithModel):
    """A refiner that may run the pre-trained network."""

    trained_on = ("observed-twice",)
    uses_device = True

    def files(self) -> list[Path]:
        return [constants.NETWORK_WEIGHTS]

    def memory(self, sources: int, targets: int) -> int:
        pairs = min(sources * targets, constants.NETWORK_PAIRS)
        return _BYTES_PER_NODE * max(sources, targets) + _BYTES_PER_PAIR * pairs


class PretrainedConsensus(_WithNetwork):
    """DGMC's rounds of consensus, by a network that was trained once on generated pairs.

    It starts a pipeline by itself, or goes on from any matcher, and needs no training on the pair
    at hand. The result is one-to-one.
    """

    name = "pretrained-consensus"
    family = "consensus"
    citation = cite("alignarena", "fey2020deep")
    can_start = True

    rounds: int = Field(24, ge=1, le=10_000, description="Most rounds")
    max_pairs: int = Field(
        1_200_000, ge=0, description="Most pairs of nodes; beyond it, each node keeps 16 candidates"
    )

    def memory(self, sources: int, targets: int) -> int:
        if dense_size(sources, targets) > self.max_pairs:
            return 20 * _BYTES_PER_PAIR * max(sources, targets)
        return _BYTES_PER_PAIR * sources * targets + 60 * (sources**2 + targets**2)

    def in_model(self, model: "Model", alignment: Alignment, context: Context) -> Alignment:
        from alignarena_plugins.cascade.pretrained.search import PretrainedRounds
        from alignarena_plugins.cascade.solutions import Solution, likeliest

        search = PretrainedRounds(context, self.max_pairs, self.rounds)
        starts: list[Alignment | None] = [alignment] if alignment.matched.any() else []
        if not starts or model.dense_size <= self.max_pairs:
            starts.append(None)  # a partly wrong start can hold it back
        found = [Solution.of(search(model, start), model, context) for start in starts]
        return likeliest(found).beliefs


class SearchPool(_WithNetwork):
    """Runs the quick rounds, and further searches until one's links are clearly right.

    The others are belief propagation, the pre-trained network, and an alignment of the hubs. The
    likeliest links win. The result is one-to-one, and a node may stay unmatched.
    """

    name = "search-pool"
    family = "consensus"

    def in_model(self, model: "Model", alignment: Alignment, context: Context) -> Alignment:
        from alignarena_plugins.cascade.pool import Pool
        from alignarena_plugins.cascade.searches import quickest
        from alignarena_plugins.cascade.steps import STEPS

        search = quickest(model, context)
        return Pool(model, context, search).solve(alignment, STEPS)


class Calibrate(_WithNetwork):
    """Keeps any pipeline's links, and gives each the probability that it is right.

    It asks whether the links come back when some nodes are left out, whether held-out seeds are
    found, and how good a rival with all of the links barred can look. So `align` has a verdict.
    """

    name = "calibrate"

    def files(self) -> list[Path]:
        return [*super().files(), constants.CALIBRATION_WEIGHTS]

    def refine(self, problem: Problem, alignment: Alignment, context: Context) -> Alignment:
        result, seeded = super().refine(problem, alignment, context), problem.seeds[:, 0]
        # A trimmed answer has no scores, so its record must keep what the verdict claimed.
        context.log(
            links=np.delete(result.matched, seeded).sum(),
            expected_right=np.delete(result.confidence, seeded).sum(),
        )
        return result

    def in_model(self, model: "Model", alignment: Alignment, context: Context) -> Alignment:
        from alignarena_plugins.cascade.calibration import calibrated

        return calibrated(model, alignment, context)
