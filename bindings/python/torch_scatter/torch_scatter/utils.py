"""The rule by which an index lines up with its values."""

from torch import Tensor


def broadcast(src: Tensor, other: Tensor, dim: int) -> Tensor:
    """A view of `src` with the shape of `other`. A vector runs along `dim`; any other tensor has the first axes."""
    before = (dim + other.dim() if dim < 0 else dim) if src.dim() == 1 else 0
    after = other.dim() - before - src.dim()
    return src.view([1] * before + list(src.shape) + [1] * after).expand_as(other)
