"""Fine-tuning only a part of BERT: its top layers, or adapters (Houlsby et al., 2019)."""

from torch import Tensor, nn
from torch.nn import functional as F

from dl4nlp_ref.bert import Bert


def freeze(bert: Bert, n_top: int) -> None:
    """Let only the last n_top of bert.layers learn, where 0 ≤ n_top ≤ len(bert.layers).

    Their parameters get requires_grad = True, and all others of bert, the embeddings included, get
    False, whatever they had before. Nothing else changes.

    >>> bert = nn.ModuleDict({"layers": nn.ModuleList([nn.PReLU(), nn.PReLU(), nn.PReLU()])})
    >>> freeze(bert, n_top=1)
    >>> [parameter.requires_grad for parameter in bert.parameters()]
    [False, False, True]
    """
    ### BEGIN SOLUTION
    bert.requires_grad_(False)
    # Not layers[-n_top:], which is all of them when n_top is 0.
    bert.layers[len(bert.layers) - n_top :].requires_grad_(True)
    ### END SOLUTION


class Adapter(nn.Module):
    """A narrow residual layer. `up` starts at zero, so a new adapter changes nothing.

    >>> import torch
    >>> Adapter(d_model=3, d_narrow=2)(torch.tensor([1.0, 2.0, 3.0])).tolist()
    [1.0, 2.0, 3.0]
    """

    def __init__(self, d_model: int, d_narrow: int) -> None:
        super().__init__()
        self.down = nn.Linear(d_model, d_narrow)
        self.up = nn.Linear(d_narrow, d_model)
        nn.init.zeros_(self.up.weight)
        nn.init.zeros_(self.up.bias)

    def forward(self, x: Tensor) -> Tensor:
        """Apply down, the exact GELU and up to x, which is (..., d_model), and add x to that."""
        ### BEGIN SOLUTION
        return x + self.up(F.gelu(self.down(x)))
        ### END SOLUTION


def add_adapters(bert: Bert, d_narrow: int) -> None:
    """Put a new adapter into each layer. Call `freeze` first, and only the adapters will learn."""
    like = next(bert.parameters())
    for layer in bert.layers:
        layer.adapter = Adapter(bert.config.d_model, d_narrow).to(like)
