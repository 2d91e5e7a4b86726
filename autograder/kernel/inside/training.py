"""Loads what PyTorch would load at the first step of an optimizer, which takes longer than loading PyTorch itself."""


def warm_up() -> None:
    """Take one step with a gradient that is set by hand. `backward` is not safe before a fork."""
    import torch

    weight = torch.zeros(1, requires_grad=True)
    weight.grad = torch.zeros(1)
    optimizer = torch.optim.Adam([weight])
    optimizer.step()
    optimizer.zero_grad()
