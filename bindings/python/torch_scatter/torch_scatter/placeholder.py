"""The names that the original binds in place of its operators when it builds its documentation."""

from typing import NoReturn

from ._operators import cuda_version


def unavailable(*arguments: object, **options: object) -> NoReturn:
    raise ImportError("a placeholder computes nothing: call the function of torch_scatter itself")


cuda_version_placeholder = cuda_version
scatter_placeholder = scatter_arg_placeholder = unavailable
segment_coo_placeholder = segment_coo_arg_placeholder = gather_coo_placeholder = unavailable
segment_csr_placeholder = segment_csr_arg_placeholder = gather_csr_placeholder = unavailable
