"""One step of an Elman network, an LSTM and a GRU. Peepholes and dropout are left out."""

import torch
from torch import Tensor, nn


class Cell(nn.Module):
    """What all cells share. `cell(x, state)` is the next state, and `cell.output(state)` its h.

    The weights hold n_blocks blocks of d_hidden columns side by side, one block for each gate or
    candidate. They multiply rows from the right, as in `x @ w_x`.
    """

    def __init__(self, d_in: int, d_hidden: int, n_blocks: int, d_state: int) -> None:
        super().__init__()
        self.d_hidden, self.d_state = d_hidden, d_state
        bound, width = d_hidden**-0.5, n_blocks * d_hidden
        self.w_x = nn.Parameter(torch.empty(d_in, width).uniform_(-bound, bound))
        self.w_h = nn.Parameter(torch.empty(d_hidden, width).uniform_(-bound, bound))
        self.b = nn.Parameter(torch.zeros(width))

    def output(self, state: Tensor) -> Tensor:
        """The last d_hidden columns of a state. Only an LSTM has others."""
        return state[..., -self.d_hidden :]


class ElmanCell(Cell):
    """The simplest recurrent cell. w_x is (d_in, d_hidden), and w_h is (d_hidden, d_hidden).

    >>> ElmanCell(d_in=3, d_hidden=2)(torch.zeros(1, 3), torch.zeros(1, 2)).tolist()
    [[0.0, 0.0]]
    """

    def __init__(self, d_in: int, d_hidden: int) -> None:
        super().__init__(d_in, d_hidden, n_blocks=1, d_state=d_hidden)

    def forward(self, x: Tensor, state: Tensor) -> Tensor:
        """The next state, tanh(x w_x + state w_h + b).

        x is (batch, d_in). state and the result are (batch, d_hidden).
        """
        ### BEGIN SOLUTION
        return torch.tanh(x @ self.w_x + state @ self.w_h + self.b)
        ### END SOLUTION


def gate(g: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """Entry by entry, take the share g from a, and the rest from b.

    All three have the same shape, as has the result. g lies between 0 and 1 already.

    >>> gate(torch.tensor([0.0, 1, 0]), torch.tensor([10.0, 11, 12]), torch.tensor([8.0, 9, 3]))
    tensor([ 8., 11.,  3.])
    """
    ### BEGIN SOLUTION
    from_a, from_b = g * a, (1 - g) * b
    return from_a + from_b
    ### END SOLUTION


class LSTMCell(Cell):
    """Long short-term memory. The blocks of w_x, w_h and b are in the order i, f, z, o.

    With no input, every gate of a new cell is 1/2 and the candidate is 0, so the memory halves:

    >>> LSTMCell(d_in=3, d_hidden=1)(torch.zeros(1, 3), torch.tensor([[2.0, 0.0]])).detach()
    tensor([[1.0000, 0.3808]])
    """

    def __init__(self, d_in: int, d_hidden: int) -> None:
        super().__init__(d_in, d_hidden, n_blocks=4, d_state=2 * d_hidden)

    def forward(self, x: Tensor, state: Tensor) -> Tensor:
        """The next state [c'; h'], with c' = f * c + i * z and h' = o * tanh(c').

        x is (batch, d_in). state is [c; h], with the memory c first. It is (batch, 2 * d_hidden),
        like the result. The gates i, f and o are the sigmoids of their blocks of
        x w_x + h w_h + b, and the candidate z is the tanh of its block.
        """
        ### BEGIN SOLUTION
        c, h = state.chunk(2, dim=-1)  # each (batch, d_hidden)
        i, f, z, o = (x @ self.w_x + h @ self.w_h + self.b).chunk(4, dim=-1)
        new_c = f.sigmoid() * c + i.sigmoid() * z.tanh()
        new_h = o.sigmoid() * new_c.tanh()
        return torch.cat([new_c, new_h], dim=-1)
        ### END SOLUTION


class GRUCell(Cell):
    """The gated recurrent unit, in torch's form. The blocks are in the order r, u, z.

    >>> cell = GRUCell(d_in=3, d_hidden=1)
    >>> _ = nn.init.zeros_(cell.w_h)
    >>> cell(torch.zeros(1, 3), torch.tensor([[0.5]])).tolist()
    [[0.25]]
    """

    def __init__(self, d_in: int, d_hidden: int) -> None:
        super().__init__(d_in, d_hidden, n_blocks=3, d_state=d_hidden)

    def forward(self, x: Tensor, state: Tensor) -> Tensor:
        """The next state, which takes the share u from the old state and the rest from z.

        x is (batch, d_in). state and the result are (batch, d_hidden). Cut x w_x + b into the
        blocks x_r, x_u, x_z, and state w_h into h_r, h_u, h_z. Then r = sigmoid(x_r + h_r),
        u = sigmoid(x_u + h_u) and z = tanh(x_z + r * h_z).
        """
        ### BEGIN SOLUTION
        x_r, x_u, x_z = (x @ self.w_x + self.b).chunk(3, dim=-1)  # each (batch, d_hidden)
        h_r, h_u, h_z = (state @ self.w_h).chunk(3, dim=-1)
        reset = torch.sigmoid(x_r + h_r)
        update = torch.sigmoid(x_u + h_u)
        candidate = torch.tanh(x_z + reset * h_z)
        return gate(update, state, candidate)
        ### END SOLUTION
