"""Deep Graph Matching Consensus: its local network, its consensus, and the two trained as one."""

from pathlib import Path
from typing import ClassVar, Literal

from pydantic import BaseModel, Field, FilePath

from alignarena import Alignment, Context, Embedder, Embeddings, GraphMatcher, Problem, Refiner


class Learner(BaseModel):
    citation: ClassVar[str] = (
        "Fey, Lenssen, Morris, Masci and Kriege, Deep Graph Matching Consensus, ICLR 2020"
    )
    uses: ClassVar[tuple[str, ...]] = ("attributes", "seeds")

    layer: Literal["auto", "gin", "directed", "spline"] = Field(
        "auto", description="auto: spline on edge attributes, else directed on directions, else gin"
    )
    layers: int = Field(3, ge=1, le=16, description="Layers of a network")
    width: int = Field(32, ge=1, le=2048, description="Width of a layer")
    updates: int = Field(40, ge=0, le=10**7, description="Training updates, each on one example")
    examples: int = Field(2, ge=1, description="Examples to make, if there is no training split")
    rate: float = Field(0.01, gt=0, le=1, description="Highest learning rate of Adam")
    save: Path | None = Field(None, description="Write the trained model to this safetensors file")
    load: FilePath | None = Field(None, description="Use this saved model, and do not train")

    def files(self) -> list[Path]:
        return [self.load] if self.load else []


class ConsensusOptions(Learner):
    steps: int = Field(20, ge=0, le=1000, description="Consensus steps, L")
    training_steps: int = Field(5, ge=1, le=1000, description="Consensus steps in training")
    k: int = Field(
        20, ge=0, le=1000, description="Candidates of each node, or 0 for the dense form"
    )
    colouring: Literal["random", "identity"] = Field(
        "random", description="identity needs at least as many colours as source nodes"
    )
    colours: int = Field(32, ge=1, le=20_000, description="Columns of the colouring")
    normalise: Literal["sinkhorn", "softmax"] = Field("sinkhorn", description="From scores to S")

    def memory(self, sources: int, targets: int) -> int:
        pairs = sources * min(self.k or targets, targets) * (self.width + 24)
        nodes = (sources + targets) * (2 * self.colours + 6 * self.layers * self.width)
        return 4 * (self.training_steps + 3) * (pairs + nodes)


class GNN(Learner, Embedder):
    """Local feature matching: one trained network embeds both graphs.

    Its input is the degree and any attributes. Unlike the paper's, the embedding keeps the
    attributes themselves beside the learned columns, and has unit length.
    """

    name = "gnn"
    shared_space = True

    updates: int = Field(100, ge=0, le=10**7, description="Training updates, each on one example")
    width: int = Field(64, ge=1, le=2048, description="Width of a layer")
    examples: int = Field(8, ge=1, description="Examples to make, if there is no training split")

    def memory(self, sources: int, targets: int) -> int:
        return 4 * (sources + targets) * (3000 + 10 * self.layers * self.width)

    def embed(self, problem: Problem, context: Context) -> Embeddings:
        from alignarena_plugins.dgmc.stages import embed

        return embed(self, problem, context)


class DGMC(ConsensusOptions, Refiner):
    """Learned neighbourhood consensus, after any matcher.

    Colours on the source are carried over by the current matching, one network spreads them on both
    graphs, and an MLP of their difference moves each score. It finds no link outside the candidates
    unless k=0. Unlike the paper, training adds no true or random links to the candidates. Without a
    training split, the result is kept only if it conserves more edges than the start did.
    """

    name = "dgmc"
    family = "consensus"

    def refine(self, problem: Problem, alignment: Alignment, context: Context) -> Alignment:
        from alignarena_plugins.dgmc.stages import refine

        return refine(self, problem, alignment, context) if self.steps else alignment


class JointDGMC(ConsensusOptions, GraphMatcher):
    """Both of DGMC's networks, trained end to end on the sum of the initial and refined losses."""

    name = "gnn-dgmc"
    family = "consensus"

    updates: int = Field(600, ge=0, le=10**7, description="Training updates, each on one example")
    examples: int = Field(8, ge=1, description="Examples to make, if there is no training split")

    def match(self, problem: Problem, context: Context) -> Alignment:
        from alignarena_plugins.dgmc.stages import match

        return match(self, problem, context)
