"""Compiling on first use and ahead of it."""

import os
import subprocess
import sys

import pytest
from peers.variants import USUAL
from strew_torch import _build, _catalog, precompile

FIRST_USE = """
import os, sys, torch, strew_torch

def threads_after(count):
    torch.set_num_threads(count)
    assert strew_torch.segment_csr(src, indptr).eq(1000).all()
    return len(os.listdir("/proc/self/task"))

torch.set_num_threads(1)
src, indptr = torch.ones(1_000_000, 8, dtype=getattr(torch, sys.argv[1])), torch.arange(1001) * 1000
threads_after(1)
torch.set_num_threads(3)
before = len(os.listdir("/proc/self/task"))
print(threads_after(3) - before, end=" ")
src.add_(0)
print(len(os.listdir("/proc/self/task")) - before)
"""


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("STREW_TORCH_CACHE", str(tmp_path))
    return tmp_path


def started(dtype):
    """torch caps its threads at the cores unless MKL is told not to."""
    environment = {**os.environ, "MKL_DYNAMIC": "FALSE"}
    words = [sys.executable, "-c", FIRST_USE, dtype]
    return subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def notices_of(process):
    counts, notices = process.communicate()
    assert process.returncode == 0, notices
    assert counts.split() == ["2", "2"]  # strew's call starts two more threads, and torch's own then needs none.
    return notices


def test_the_usual_kernels_run_on_the_threads_of_torch():
    notices_of(started("float32"))


def test_one_of_two_processes_compiles_a_kernel_that_runs_on_those_threads(empty_cache, monkeypatch):
    """With the flags that users get."""
    monkeypatch.delenv("STREW_TORCH_CXXFLAGS", raising=False)
    notices = "".join(map(notices_of, [started("float64"), started("float64")]))
    assert notices.count("compiling reduce-stored-float64-int64-sum") == 1


def test_later_kernels_reuse_the_common_object():
    def objects():
        return {file: file.stat().st_mtime_ns for file in _build.directory().glob("common-*.o")}

    before, kernel = objects(), _build.directory() / "make_plan-int32.so"
    kernel.unlink(missing_ok=True)
    _build.build([kernel.stem])
    assert kernel.exists()
    assert before and objects() == before


def test_a_full_cache_needs_no_compiler(monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    precompile.main(["float64", "--only", *USUAL])
    assert capsys.readouterr().out == f"{_build.directory()}\n"


def test_precompile_leaves_no_operation_out(monkeypatch):
    asked = set()
    monkeypatch.setattr(precompile, "build", lambda kernels, jobs: asked.update(kernels))
    precompile.main(["float32", "bfloat16", "float16", "int64"])
    assert asked >= set(_catalog.prebuilt())


def test_without_a_compiler_a_rarer_type_falls_back_and_says_so_once(empty_cache):
    program = "import strew_torch, torch; i = torch.tensor([1, 1]).int(); print(*strew_torch.scatter(i, i).tolist())"
    words, environment = [sys.executable, "-c", f"{program}; {program}"], {**os.environ, "CXX": "no-such-compiler"}
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert done.stdout == "0 2\n0 2\n", done.stderr
    assert done.stderr.count("set CXX") == 1


def test_other_flags_get_other_kernels(monkeypatch):
    usual = _build.directory()
    monkeypatch.setenv("STREW_TORCH_CXXFLAGS", "-DOTHER")
    assert _build.directory() != usual


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("CXX", "no-such-compiler", "cannot run 'no-such-compiler'; set CXX"),
        ("STREW_TORCH_CXXFLAGS", "--no-such-flag", "(?s)could not compile gather-int8-int64.*--no-such-flag"),
        ("STREW_TORCH_CACHE", f"{__file__}/cache", "set STREW_TORCH_CACHE"),
    ],
)
def test_a_failed_build_says_why_and_leaves_nothing(empty_cache, monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(RuntimeError, match=message):
        _build.build(["gather-int8-int64"])
    assert {file.name for file in empty_cache.glob("*/*")} <= {".lock"}
