"""The members of torch.ops.torch_scatter that `scriptable` does not make. Saved models call them."""

import strew_torch
from strew_torch._script import library_of, register

UNCHANGED = (
    "scatter_sum",
    "scatter_mul",
    "scatter_mean",
    "segment_sum_coo",
    "segment_sum_csr",
    "gather_coo",
    "gather_csr",
)


def cuda_version() -> int:
    """As in a build of the original for the CPU: no version of CUDA has to match torch's."""
    return -1


for name in UNCHANGED:
    register("torch_scatter", name, getattr(strew_torch, name))
library_of("torch_scatter").define("cuda_version() -> int")
library_of("torch_scatter").impl("cuda_version", cuda_version, "CompositeImplicitAutograd")
