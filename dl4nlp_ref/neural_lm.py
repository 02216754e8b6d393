"""The feed-forward language model of Bengio et al. (2003), without its direct connections."""

import torch
from torch import Tensor, nn


def embed_contexts(embeddings: Tensor, contexts: Tensor) -> Tensor:
    """Look up the vector of each token, and join the k vectors of a context, the oldest first.

    embeddings is (vocab_size, d), with one row for each token. contexts is (batch, k) and holds
    ids. Returns (batch, k * d). Gradients flow to embeddings, and add up where an id is repeated.

    >>> embed_contexts(torch.tensor([[1.0, 2.0], [3.0, 4.0]]), torch.tensor([[1, 0, 1]]))
    tensor([[3., 4., 1., 2., 3., 4.]])
    """
    ### BEGIN SOLUTION
    vectors = nn.functional.embedding(contexts, embeddings)  # (batch, k, d)
    return vectors.flatten(start_dim=1)
    ### END SOLUTION


class NeuralLM(nn.Module):
    """Scores for the next token, from the k tokens before it.

    >>> NeuralLM(vocab_size=9, k=3, d_embedding=50, d_hidden=20)(torch.tensor([[0, 4, 7]])).shape
    torch.Size([1, 9])
    """

    def __init__(self, vocab_size: int, k: int, d_embedding: int, d_hidden: int) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(0.3 * torch.randn(vocab_size, d_embedding))
        self.hidden = nn.Linear(k * d_embedding, d_hidden)
        self.output = nn.Linear(d_hidden, vocab_size)

    def forward(self, contexts: Tensor) -> Tensor:
        """Embed the contexts, then apply the hidden layer, tanh, and the output layer.

        contexts is (batch, k). Returns the logits (batch, vocab_size), with no softmax.
        """
        ### BEGIN SOLUTION
        x = embed_contexts(self.embeddings, contexts)  # (batch, k * d_embedding)
        h = torch.tanh(self.hidden(x))  # (batch, d_hidden)
        return self.output(h)
        ### END SOLUTION


def train_epoch(
    model: nn.Module, contexts: Tensor, targets: Tensor, batch_size: int, rate: float
) -> float:
    """One pass of plain minibatch SGD, which changes the model's parameters in place.

    model maps contexts (batch, k) to logits (batch, vocab_size). contexts is (n, k) and targets is
    (n,). Take the batches in order, without shuffling; the last may be smaller. For each, subtract
    from every parameter `rate` times the gradient of the batch's mean cross-entropy. Gradients
    that were there before the call have no effect. Logits may lie hundreds apart.

    Returns the mean loss of all n tokens as a float, each as it was before its batch's step.

    >>> model = NeuralLM(vocab_size=4, k=1, d_embedding=2, d_hidden=3)
    >>> data = torch.tensor([[0], [2]]), torch.tensor([2, 1])
    >>> train_epoch(model, *data, 2, rate=0.1) > train_epoch(model, *data, 2, rate=0.1)
    True
    """
    ### BEGIN SOLUTION
    total = 0.0
    for x, y in zip(contexts.split(batch_size), targets.split(batch_size), strict=True):
        loss = nn.functional.cross_entropy(model(x), y)
        model.zero_grad()
        loss.backward()
        with torch.no_grad():
            for parameter in model.parameters():
                if parameter.grad is not None:
                    parameter.sub_(rate * parameter.grad)
        total += loss.item() * len(y)
    return total / len(targets)
    ### END SOLUTION
