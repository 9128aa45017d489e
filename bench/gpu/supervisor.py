"""Times cases in a worker process, and starts another if it dies or hangs.

A fault in a kernel ruins the CUDA context of its process. This way it costs only the figure of its contender.
"""

import multiprocessing
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from pathlib import Path

from gpu import records
from gpu.cases import Case
from gpu.records import Figure

SETUP = "setup"  # Announced in place of a contender, while a case's data is made
MOST_CRASHES = 2  # of a contender in a family, since each costs a new process

# A worker gets the cases to time and the figures so far, and yields the figures of each case. Before it works for a
# contender, it announces that.
Announce = Callable[[Case, str], None]
Worker = Callable[[Sequence[Case], list[Figure], Announce], Iterator[list[Figure]]]


def has_crashed(case: Case, contender: str, history: Sequence[Figure]) -> bool:
    """Whether a worker must leave the contender out of the case."""
    crashes = Counter(
        each.case for each in history if each.crashed and (each.case.family, each.contender) == (case.family, contender)
    )
    return case in crashes or len(crashes) >= MOST_CRASHES


def remaining(cases: Sequence[Case], history: Sequence[Figure]) -> list[Case]:
    done = {figure.case for figure in history if not figure.crashed or figure.contender == SETUP}
    return [case for case in cases if case not in done]


def serve(worker: Worker, cases: Sequence[Case], history: list[Figure], pipe: Connection) -> None:
    for figures in worker(cases, history, lambda case, contender: pipe.send((case, contender))):
        pipe.send(figures)


def run_worker(worker: Worker, cases: Sequence[Case], journal: Path, patience: float) -> bool:
    """Records the figures of one process. Returns whether it finished, and else records who is to blame."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=serve, args=(worker, cases, records.read_figures(journal), sender))
    process.start()
    sender.close()

    announced = None
    try:
        while receiver.poll(patience if announced else None):
            message = receiver.recv()
            if isinstance(message, list):
                records.append(journal, message)
            else:
                announced = message
        process.kill()
        cause = f"did not return within {patience:g} s"
    except EOFError:
        cause = "ended its process"
    process.join()

    if process.exitcode == 0:
        return True
    if announced is None:
        raise SystemExit("error: the worker could not start")
    case, contender = announced
    records.append(journal, [Figure(case, contender, failure=cause, crashed=True)])
    return False


def supervise(worker: Worker, cases: Sequence[Case], journal: Path, patience: float) -> None:
    """Adds the cases that the journal lacks. `patience` is the most seconds from one announcement to the next."""
    while (todo := remaining(cases, records.read_figures(journal))) and not run_worker(worker, todo, journal, patience):
        pass
