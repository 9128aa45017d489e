"""A program that calls every public function on the types that need no compiler, with each kind of derivative."""

from functools import partial
from itertools import product

import strew_torch as strew
import torch
from calls import CALLS, INDEX, INDPTR, SORTED
from strew_torch import order_free
from test_graphs import CASES, drawn

EXEMPT = {"synchronize", "QuantizedEmbeddingBags"}  # The first has no kernel, and EmbeddingBags makes the second.


def public_functions():
    return {name for name in strew.__all__ if callable(getattr(strew, name))} - EXEMPT


def record_calls(called):
    def recording(name, function, *arguments, **options):
        called.add(name)
        return function(*arguments, **options)

    for name in public_functions():
        setattr(strew, name, partial(recording, name, getattr(strew, name)))


def of_items():
    """Functions of a tensor [6, 2]."""
    for name in sorted(public_functions()):
        ids = {"ids": INDPTR} if name.endswith("_csr") else {"ids": SORTED} if name.endswith("_coo") else {}
        if name.startswith(("scatter", "segment")):
            more = [0.3] if "quantile" in name else [2] if "topk" in name else []
            options = {} if ids else {"dim": 0}
            rest = ids.get("ids", INDEX), *more
            yield lambda x, name=name, rest=rest, options=options: getattr(strew, name)(x, *rest, **options)
    for reduce in ("mul", "min", "max"):
        yield partial(strew.scatter_scan, index=INDEX, dim=0, reduce=reduce, exclusive=True)
    yield partial(strew.scatter_median, index=INDEX, dim=0, interpolation="lower")
    yield partial(strew.scatter_topk, index=INDEX, k=2, dim=0, largest=False)
    for reduce in ("sum", "mul", "mean", "min", "max"):
        yield lambda x, reduce=reduce: strew.scatter(x, INDEX, 0, x.new_ones(100_000, 2), reduce=reduce)
    for mode, is_weighted in product(("sum", "mean", "min", "max"), (False, True)):
        yield lambda x, mode=mode, is_weighted=is_weighted: strew.embedding_bag(
            INDEX, x, INDPTR, mode=mode, per_sample_weights=x[:, 0] if is_weighted else None, scale_grad_by_freq=True
        )
        yield lambda x, mode=mode: strew.weighted_scatter(x, x[:, 0], INDEX, reduce=mode)
    for reduce in ("sum", "mean"):
        yield partial(order_free.scatter, index=INDEX, dim=0, reduce=reduce)
        yield partial(order_free.segment_csr, indptr=INDPTR, reduce=reduce)
        yield lambda x, reduce=reduce: order_free.embedding_bag(INDEX, x, INDPTR, mode=reduce)
    yield lambda x: order_free.index_select(x, 0, INDEX)


def differentiate(function, operands, dtype):
    def result(*values):
        found = function(*values)
        return found[0] if isinstance(found, tuple) else found

    operands = tuple(each.detach().to(dtype).requires_grad_() for each in operands)
    with torch.no_grad():
        result(*operands)
    result(*operands).sum().backward()
    first = torch.autograd.grad(result(*operands).square().sum(), operands, create_graph=True)
    sum(each.sum() for each in first).backward()
    torch.func.jvp(result, operands, operands)
    torch.vmap(result)(*(torch.stack([each, each]) for each in operands)).sum().backward()


def use_tables(dtype):
    table, offsets = torch.ones(4, 2, dtype=dtype, requires_grad=True), torch.tensor([0, 2, 6])
    strew.embedding_bag(INDEX, table, offsets, max_norm=1, sparse=True).sum().backward()
    for mode, weights in product(("sum", "mean"), (None, torch.ones(6, dtype=dtype, requires_grad=True))):
        for optimizer in ("sgd", "adagrad", "rowwise_adagrad", "adam"):
            bags = strew.EmbeddingBags([(4, 2)], mode=mode, optimizer=optimizer, dtype=dtype)
            bags(INDEX, offsets, weights).sum().backward()
        for bits in (8, 4):
            packed = strew.quantize(table.detach(), bits)
            strew.dequantize(packed, bits)
            strew.quantized_embedding_bag(INDEX, packed, offsets, bits=bits, mode=mode, per_sample_weights=weights)
            if (served := bags.quantized(bits)(INDEX, offsets, weights)).requires_grad:
                served.sum().backward()


def count_and_rank():
    for reduce, rows in product(("sum", "mean", "min", "max"), (4, 100_000)):
        strew.scatter(INDEX, INDEX, out=INDEX.new_ones(rows), reduce=reduce)
        strew.scatter(INDEX > 0, INDEX, out=torch.zeros(rows, dtype=torch.bool))
        strew.gather_csr(strew.segment_csr(INDEX, INDPTR, reduce=reduce), INDPTR)
    strew.scatter_min(INDEX, INDEX)
    strew.scatter_max(INDEX, INDEX)


def main():
    called = set()
    record_calls(called)
    for dtype in (torch.float32, torch.bfloat16, torch.float16):
        for call in CALLS.values():
            differentiate(call, call.values(), dtype)
        for function in of_items():
            differentiate(function, [torch.randn(6, 2)], dtype)
        for name in CASES:
            operands, function, _ = drawn(name)
            differentiate(function, operands, dtype)
        use_tables(dtype)
    count_and_rank()
    assert called == public_functions(), public_functions() - called


if __name__ == "__main__":
    main()
