"""Seeded random calls, forward and backward, against torch and against torch_scatter."""

from collections import Counter
from functools import cache
from random import Random

import strew_torch
import torch
from peers import by_peer, by_torch
from peers.cases import draw_case
from peers.outcome import outcome, wide_arguments
from peers.tensors import draw_steps, laid_out
from peers.tolerance import tolerances
from strew_torch import _native
from strew_torch.precompile import kernels_of


def mismatch(name, actual, expected, tolerance, is_exempt=False):
    if actual.shape != expected.shape:
        return f"{name} has shape {list(actual.shape)}, not {list(expected.shape)}"
    agrees = (actual == expected.to(actual.dtype)) | (actual.isnan() & expected.isnan()) | is_exempt
    if actual.is_floating_point():
        agrees |= (actual - expected).abs() <= tolerance
    if agrees.all():
        return None
    place = tuple((~agrees).nonzero()[0].tolist())
    return f"{name}{list(place)} is {actual[place].item()}, not {expected[place].item()}"


def count(tally, peer, case, compared):
    tally[f"against {peer}"] += 1
    tally[f"against {peer}, backward too"] += any(name in compared for name in case.variables)


def mismatches(random, case, tally):
    @cache
    def drawn_upstream(shape):
        return laid_out(random, draw_steps(random, shape, case.dtype), may_repeat=True)

    def upstream(result):
        return drawn_upstream(result.shape).to(result.dtype)

    torch.set_num_threads(random.choice((1, 2, 5)))
    ours = outcome(getattr(strew_torch, case.function), case.arguments, case.variables, upstream)
    torch.set_num_threads(1)
    yield from (
        f"{k} is {v.dtype}" for k, v in ours.items() if v.dtype != (torch.int64 if k == "positions" else case.dtype)
    )

    arguments = wide_arguments(case)
    exact = outcome(lambda **its: by_torch.evaluate(case, its), arguments, case.variables, upstream)
    if "out" in arguments:
        exact["out afterwards"] = exact["result"]
    allowed = tolerances(case, arguments, exact, upstream(exact["result"]) if case.variables else None)
    assert ours.keys() == exact.keys()
    yield from filter(None, (mismatch(f"by torch, {k}", ours[k], exact[k], allowed[k]) for k in exact))
    count(tally, "torch's scatter_reduce", case, exact)

    if reason := by_peer.objection(case, exact):
        tally[f"not against the function of the same name: {reason}"] += 1
        return
    theirs, exempt = by_peer.evaluate(case, upstream), by_peer.differences(case, exact)
    for name, values in theirs.items():
        tolerance = allowed[name] + by_peer.epsilon(case, values)
        if wrong := mismatch(f"by the peer, {name}", ours[name], values, tolerance, exempt.get(name, False)):
            yield wrong
    count(tally, "torch's embedding_bag" if case.function == "embedding_bag" else "torch_scatter", case, theirs)


def test_random_calls_agree(seeds, variants, tally, monkeypatch, request):
    failures, kernels, counts = [], set(), Counter()
    flags = "--cases 1 --all-types" if request.config.getoption("all_types") else "--cases 1"
    monkeypatch.setattr(_native, "verb_of", lambda kernel, find=_native.verb_of: kernels.add(kernel) or find(kernel))
    for seed in seeds:
        torch.manual_seed(seed)
        random = Random(seed)
        variant = random.choice(variants)
        case = draw_case(random, variant)
        kernels.clear()
        try:
            found = list(mismatches(random, case, counts))
        except (RuntimeError, ValueError, IndexError) as error:
            found = [repr(error)]
        found += [f"precompile leaves out {kernel}" for kernel in kernels.difference(kernels_of(*variant))]
        if found:
            failures.append(f"--seed {seed} {flags}: {case}: {'; '.join(found)}")
    tally.update(counts)
    assert not failures, "\n".join(failures)
    if len(seeds) >= 200:  # The known differences must not excuse most calls.
        assert counts["against torch_scatter"] > len(seeds) / 2
        assert counts["against torch_scatter, backward too"] > len(seeds) / 5
