"""A second device for a machine that has none. Its tensors compute on the CPU, and do not mix."""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

GPU = torch.device("cuda", 0)
MIXED = (
    "Expected all tensors to be on the same device, but found at least two devices, cuda:0 and cpu!"
)
# A tensor on the GPU takes indices from the CPU, and these do not look at the data.
MAY_MIX = {"__getitem__", "__setitem__", "copy_", "grad", "backward", "expand_as", "view_as"}
PACKING = {"_pack_padded_sequence", "_pad_packed_sequence"}  # their lengths stay on the CPU
MAY_MIX |= PACKING | {"gru"}


def is_there(value):
    return isinstance(value, torch.Tensor) and vars(value).get("there", False)


def is_gpu(value):
    return isinstance(value, str | torch.device) and str(value).startswith("cuda")


def mark(value, there=True):
    for leaf in tree_leaves(value):
        if isinstance(leaf, torch.Tensor):
            leaf.there = there
    return value


class PretendGpu(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        name = getattr(func, "__name__", "")
        leaves = tree_leaves((args, kwargs))
        there, asked = any(map(is_there, leaves)), any(map(is_gpu, leaves))
        if func == torch.Tensor.device.__get__ and there:
            return GPU
        if name in ("numpy", "__array__") and there and not (kwargs or {}).get("force"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy.")
        args, kwargs = tree_map(lambda x: "cpu" if is_gpu(x) else x, (args, kwargs or {}))
        if name in ("to", "cpu", "type_as"):
            names_one = name == "cpu" or any(isinstance(x, str | torch.device) for x in leaves)
            like = args[1] if args[1:] and isinstance(args[1], torch.Tensor) else args[0]
            goal, result = asked if names_one else is_there(like), func(*args, **kwargs)
            moved = result is args[0] and goal != is_there(result)
            return mark(result.clone() if moved else result, goal)
        here = [x for x in leaves if isinstance(x, torch.Tensor) and x.ndim and not is_there(x)]
        indexes_here = name in ("__getitem__", "__setitem__") and not is_there(args[0])
        if there and here and (name not in MAY_MIX or indexes_here) and name != "__set__":
            raise RuntimeError(MIXED)
        result = mark(func(*args, **kwargs), there or asked)
        if name in PACKING:
            mark(result[1], there=False)
        return result


def move_module(module, device):
    """In the place of `nn.Module.to`."""
    mark([*module.parameters(), *module.buffers()], is_gpu(device))
    return module
