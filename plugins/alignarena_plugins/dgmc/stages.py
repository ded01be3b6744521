"""What the three stages do: learn from the host's examples, then answer."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor, nn

from alignarena import Alignment, Context, Embeddings, Evaluation, Example, Examples, Problem
from alignarena.numerics import nearest_rows
from alignarena_plugins.dgmc import ConsensusOptions, Learner
from alignarena_plugins.dgmc.consensus import Consensus
from alignarena_plugins.dgmc.layers import Neighbourhoods
from alignarena_plugins.dgmc.local import Local, features, local_loss
from alignarena_plugins.dgmc.pairs import AllPairs, Candidates, Pairs
from alignarena_plugins.dgmc.training import fit

_LEAST_SCORE = 1e-4


def embed(options: Learner, problem: Problem, context: Context) -> Embeddings:
    def inputs(problem: Problem) -> tuple[Tensor, Neighbourhoods]:
        device = context.device
        return features(problem, device), Neighbourhoods(problem, options.layer, device)

    def lesson(example: Example) -> Callable[[Local, Context], Tensor]:
        given = own if example.problem.source is problem.source else inputs(example.problem)
        links = np.vstack([example.links, example.problem.seeds])
        known = torch.tensor(links[np.argsort(links[:, 0])], device=context.device)
        return lambda model, context: local_loss(model(*given), known, context.rng)

    def train(examples: Examples, context: Context) -> Local:
        return fit(
            options, lambda: Local(options, own[1], own[0].shape[1]), lesson, examples, context
        )

    own = inputs(problem)
    sides = context.learn(train)(*own)
    return Embeddings(*(nn.functional.normalize(side).cpu().numpy() for side in sides))


class _Refinement(nn.Module):
    def __init__(self, options: ConsensusOptions, like: Neighbourhoods) -> None:
        super().__init__()
        self.consensus = Consensus(options, like)
        self.log_trust = nn.Parameter(torch.tensor(0.0))

    def forward(self, start: "_Start", steps: Iterable[int], rng: np.random.Generator) -> Tensor:
        scores = start.scores * self.log_trust.exp()
        return self.consensus(scores, start.pairs, start.graphs, steps, rng)


class _Start:
    """An earlier stage's alignment, as pairs with scores."""

    def __init__(
        self, options: ConsensusOptions, problem: Problem, given: Alignment, device: str
    ) -> None:
        self.graphs = Neighbourhoods(problem, options.layer, device)
        self.pairs: Pairs
        if options.k:
            given = given.top(options.k)
            self.pairs = Candidates(problem, torch.tensor(given.candidates, device=device).long())
            scores = given.scores
        else:
            self.pairs = AllPairs(problem, device)
            scores = given.to_sparse(problem.target.n).toarray()
        self.scores = torch.tensor(np.log(scores + _LEAST_SCORE), device=device)


def refine(
    options: ConsensusOptions, problem: Problem, given: Alignment, context: Context
) -> Alignment:
    def lesson(example: Example) -> Callable[[_Refinement, Context], Tensor]:
        start = _Start(options, example.problem, example.given, context.device)
        links, steps = (
            torch.tensor(example.links, device=context.device),
            range(options.training_steps),
        )
        return lambda model, context: start.pairs.loss(model(start, steps, context.rng), links)

    def train(examples: Examples, context: Context) -> tuple[_Refinement, str]:
        model = fit(options, lambda: _Refinement(options, own.graphs), lesson, examples, context)
        return model, examples.origin

    def conserved(alignment: Alignment) -> int:
        return Evaluation(problem, alignment, problem.seeds[:0]).edge_counts[1]

    own = _Start(options, problem, given, context.device)
    model, origin = context.learn(train)
    refined = own.pairs.alignment(model(own, range(options.steps), context.rng))
    return refined if origin == "split" or conserved(refined) > conserved(given) else given


class _Joint(nn.Module):
    def __init__(self, options: ConsensusOptions, rows: Tensor, like: Neighbourhoods) -> None:
        super().__init__()
        self.local = Local(options, like, rows.shape[1])
        self.consensus = Consensus(options, like)


def match(options: ConsensusOptions, problem: Problem, context: Context) -> Alignment:
    device = context.device

    def lesson(example: Example) -> Callable[[_Joint, Context], Tensor]:
        rows = features(example.problem, device)
        graphs = Neighbourhoods(example.problem, options.layer, device)
        links = torch.tensor(example.links, device=device)
        steps = range(options.training_steps if options.steps else 0)

        def loss(model: _Joint, context: Context) -> Tensor:
            source, target = model.local(rows, graphs)
            pairs, scores = _best_pairs(options.k, example.problem, source, target, example.links)
            refined = model.consensus(scores, pairs, graphs, steps, context.rng)
            return local_loss((source, target), links, context.rng) + pairs.loss(refined, links)

        return loss

    def train(examples: Examples, context: Context) -> _Joint:
        return fit(options, lambda: _Joint(options, rows, graphs), lesson, examples, context)

    rows, graphs = features(problem, device), Neighbourhoods(problem, options.layer, device)
    model = context.learn(train)
    source, target = model.local(rows, graphs)
    pairs, scores = _best_pairs(options.k, problem, source, target, problem.seeds[:0])
    return pairs.alignment(
        model.consensus(scores, pairs, graphs, range(options.steps), context.rng)
    )


def _best_pairs(
    k: int, problem: Problem, source: Tensor, target: Tensor, links: np.typing.NDArray[np.integer]
) -> tuple[Pairs, Tensor]:
    """Each node's k best targets and their scores. The seeds and `links` are always among them."""
    device = str(source.device)
    if not 0 < k < len(target):
        return AllPairs(problem, device), source @ target.T
    nearest = nearest_rows(source.detach().cpu().numpy(), target.detach().cpu().numpy(), k, device)[
        0
    ]
    known = np.vstack([problem.seeds, links])
    missing = known[(nearest[known[:, 0]] != known[:, 1:]).all(axis=1)]
    nearest[missing[:, 0], -1] = missing[:, 1]
    pairs = Candidates(problem, torch.tensor(nearest, device=device))
    return pairs, (source[:, None] * pairs.spread(target)).sum(2)
