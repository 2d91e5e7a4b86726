"""PyTorch's tensors. Gradients flow back to where a tensor was computed."""

import math
from collections.abc import Callable
from typing import Any

import torch

from autograder.wire.errors import CannotCross
from autograder.wire.kinds.base import Kind, Parts, require, require_room
from autograder.wire.kinds.of_numpy import require_shape
from autograder.wire.kinds.of_python import typed

NAMES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"
DTYPES = {f"torch.{name}": getattr(torch, name) for name in NAMES.split()}


class Computed(torch.autograd.Function):
    """Stands for the operations by which the other side computed a tensor."""

    @staticmethod
    def forward(context: Any, data: Any, send_back: Callable[[Any], object]) -> Any:
        context.send_back = send_back
        return data.clone()

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Any:
        context.send_back(gradients[0].detach())
        return None, None


def _split_data(tensor: Any) -> Parts:
    if tensor.layout != torch.strided or tensor.device.type != "cpu" or str(tensor.dtype) not in DTYPES:
        raise CannotCross("it is not an ordinary tensor")
    require_room(tensor.numel() * tensor.element_size())
    flat = torch.empty(tensor.numel(), dtype=tensor.dtype).copy_(tensor.detach().reshape(-1))
    return str(tensor.dtype), tuple(tensor.shape), flat.view(torch.uint8).numpy().tobytes() if len(flat) else b""


def _build_data(name: str, shape: tuple[int, ...], content: bytes) -> Any:
    require_shape(shape)
    require(len(typed(content, bytes)) == math.prod(shape) * DTYPES[name].itemsize)
    if not content:
        return torch.empty(shape, dtype=DTYPES[name])
    return torch.frombuffer(bytearray(content), dtype=DTYPES[name]).reshape(shape).clone()


def _split(tensor: Any) -> Parts:
    if not tensor.is_leaf:
        return _split_data(tensor), "computed", tensor.backward
    gradient = None if tensor.grad is None else _split_data(tensor.grad.to_dense())
    return _split_data(tensor), type(tensor).__name__, tensor.requires_grad, gradient


def _build(data: Any, form: str, *rest: Any) -> Any:
    tensor = _build_data(*data)
    if form == "computed":
        [backward] = rest
        with torch.enable_grad():
            return Computed.apply(tensor.requires_grad_(), lambda gradient: backward(gradient, True))
    needs_gradient, gradient = rest
    tensor = torch.nn.Parameter(tensor, False) if form == "Parameter" else tensor
    tensor.requires_grad_(typed(needs_gradient, bool))
    tensor.grad = gradient and _build_data(*gradient)
    return tensor


def _refill(old: Any, new: Any) -> None:
    if (old.shape, old.dtype) == (new.shape, new.dtype):
        old.data.copy_(new.data)
    elif old.is_leaf:
        old.grad, old.data = None, new.data
    if old.is_leaf and new.is_leaf:
        old.requires_grad_(new.requires_grad).grad = new.grad


KINDS = (
    Kind("torch tensor", (torch.Tensor, torch.nn.Parameter), _split, _build, _refill),
    Kind("torch dtype", (torch.dtype,), lambda dtype: (str(dtype),), lambda name: DTYPES[name]),
    Kind("torch size", (torch.Size,), tuple, lambda *sizes: torch.Size(sizes)),
    Kind("torch device", (torch.device,), lambda device: (str(device),), lambda name: torch.device(typed(name, str))),
)
