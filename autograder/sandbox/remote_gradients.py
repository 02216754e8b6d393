"""Carry gradients through a call that another process answers."""

from collections.abc import Callable
from typing import Any

import torch

from autograder.sandbox import tensors
from autograder.sandbox.tensors import floats, is_float
from autograder.values import wire

# Building a module costs more than running it, and a call brings all the weights that it needs.
_modules: dict[tuple[Any, bytes], torch.nn.Module] = {}
MAX_MODULES = 32


class _Bridge(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pull_back: Any, output: Any, *inputs: Any) -> tuple[torch.Tensor, ...]:
        ctx.pull_back = pull_back
        return tuple(leaf.clone() for leaf in floats(output))

    @staticmethod
    def backward(ctx: Any, *upstream: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return None, None, *ctx.pull_back(upstream)


def call_remotely(remote: Callable[[dict[str, Any]], Any], call: dict[str, Any]) -> Any:
    """The submission's end."""
    output, inputs = remote(call), floats(call)
    if not any(leaf.requires_grad for leaf in inputs) or not floats(output):
        return output
    # The caller is free to change its tensors before the backward pass.
    frozen = wire.map_leaves(lambda leaf: leaf.detach().clone() if is_float(leaf) else leaf, call)

    def pull_back(upstream: tuple[torch.Tensor, ...]) -> Any:
        return remote(frozen | {"upstream": upstream})

    connected = iter(_Bridge.apply(pull_back, [output], *inputs))
    return wire.map_leaves(lambda leaf: next(connected) if is_float(leaf) else leaf, output)


def answer(target: Any, call: dict[str, Any]) -> Any:
    """The reference's end. Gradients come in the order of the call's float tensors."""
    sources = [call["args"], call["kwargs"], call.get("state")]
    if "state" in call:
        (args, kwargs), weights, training = call["state"]
        key = target, wire.encode(wire.pack((args, kwargs), id))
        if key not in _modules:
            if len(_modules) >= MAX_MODULES:
                _modules.clear()
            _modules[key] = target(*args, **kwargs)
        module = _modules[key].train(training)
        own = module.state_dict(keep_vars=True)
        for name, weight in weights.items():
            own[name].data = weight
        sources[2] = (args, kwargs), {name: own[name] for name in weights}
        target = getattr(module, call["method"])
    args, kwargs = sources[:2]
    if "upstream" in call:
        sources[:2], (args, kwargs) = tensors.track(sources[:2])
    tensors.reset(call["seed"], "cpu")  # dropout must repeat itself in the backward pass
    output = target(*args, **kwargs)
    if "upstream" not in call:
        return output
    return tensors.pull_back(output, call["upstream"], floats(sources))
