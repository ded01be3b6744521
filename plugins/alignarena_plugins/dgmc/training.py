"""Training a model, or loading one."""

from collections.abc import Callable
from typing import Any, TypeVar

import safetensors.torch
import torch
from torch import Tensor, nn

from alignarena import Context, Example, Examples, InputError, write_atomically
from alignarena_plugins.dgmc import Learner

Model = TypeVar("Model", bound=nn.Module)


def fit(
    options: Learner,
    build: Callable[[], Model],
    lesson: Callable[[Example], Callable[[Model, Context], Tensor]],
    examples: Examples,
    context: Context,
) -> Model:
    """`lesson` prepares an example once, and gives the function that computes its loss."""
    with torch.random.fork_rng([]):  # torch draws first weights from its global generator
        torch.default_generator.manual_seed(int(context.rng.integers(2**63)))
        model = build().to(context.device)
    if options.load:
        _load(model, options)
    else:
        _train(model, options, lesson, examples, context)
    if options.save and context.purpose == "answer":
        write_atomically(options.save, safetensors.torch.save(model.state_dict()))
    return model.requires_grad_(False)


def _train(
    model: Model,
    options: Learner,
    lesson: Callable[[Example], Callable[[Model, Context], Tensor]],
    examples: Examples,
    context: Context,
) -> None:
    count = len(examples) if examples.origin == "split" else min(options.examples, len(examples))
    order, losses = context.rng.permutation(count), dict[int, Any]()
    optimiser = torch.optim.Adam(model.parameters(), fused=True)
    for update in context.steps(options.updates):
        number = int(order[update % count]) if examples.origin == "split" else update % count
        if number not in losses:
            losses[number] = lesson(examples[number])
        time = (update + 1) / (options.updates + 1)
        optimiser.param_groups[0]["lr"] = options.rate * min(10 * time, 2 * (1 - time), 1)
        optimiser.zero_grad()
        losses[number](model, context).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()


def _load(model: nn.Module, options: Learner) -> None:
    try:
        model.load_state_dict(safetensors.torch.load_file(str(options.load)))
    except safetensors.SafetensorError as error:
        raise InputError(f"{options.load} is not a safetensors file: {error}") from None
    except RuntimeError:
        raise InputError(
            f"{options.load} does not fit: it was saved by another stage, with other options, "
            "or for graphs with other kinds of attributes"
        ) from None
