"""The same work on many images: in this process, on all cores, or on a Dask cluster."""

import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from time import perf_counter
from typing import Any, Self, TypeVar

import numpy as np

from betastar.errors import InputError

Item = TypeVar("Item")
Done = TypeVar("Done")

TRIAL_SECONDS = 0.1
WORTHWHILE_SECONDS = 2.0
"""Processes take up to a second to start, so shorter jobs finish sooner without them."""
BATCH_SECONDS = 0.2


class Workers:
    """A context in which `map` runs. Leaving it, for whatever reason, stops the work."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None, progress: bool = False) -> None:
        if jobs is not None and jobs < 1 and jobs != -1:
            raise InputError(f"--jobs is {jobs}. Give 1 or more, or leave it out to use all cores.")
        self._jobs, self._scheduler, self._progress = jobs or -1, scheduler, progress
        self._stack = ExitStack()
        self._spent = 0.0
        self._bar: Any = None

    def __enter__(self) -> Self:
        if self._scheduler:
            self._connect(self._scheduler)
        return self

    def __exit__(self, *error: object) -> None:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="joblib")  # It remarks on the work that is cancelled.
            self._stack.close()

    def map(
        self, work: Callable[[Item], Done], items: Iterable[Item], total: int, title: str
    ) -> Iterator[Done]:
        """The results in order. Only a few items are in hand at a time."""
        results = self._results(work, iter(items), total)
        self._stack.callback(results.close)
        if not self._progress:
            return results
        return self._tracked(results, total, title)

    def _results(self, work: Callable[[Item], Done], items: Iterator[Item], total: int) -> Generator[Done]:
        if self._scheduler:
            yield from self._spread(work, items, max(1, min(16, total // 64)))
            return
        spent = 0.0
        for count, item in enumerate(items, 1):
            start = perf_counter()
            (done,) = _each(work, [item])
            took = perf_counter() - start
            # The first item pays for imports, which say nothing of the others.
            spent += min(took, TRIAL_SECONDS / 2) if count == 1 and took < 1 else took
            self._spent += took
            yield done
            left = spent / count * (total - count)
            worthwhile = left >= max(WORTHWHILE_SECONDS / 4, WORTHWHILE_SECONDS - self._spent / 2)
            if self._jobs != 1 and spent >= TRIAL_SECONDS and worthwhile and total - count > 1:
                yield from self._spread(work, items, int(BATCH_SECONDS * count / spent) + 1)

    def _spread(self, work: Callable[[Item], Done], items: Iterator[Item], batch: int) -> Iterator[Done]:
        from joblib import Parallel, delayed

        parallel = Parallel(self._jobs, return_as="generator", batch_size=1, max_nbytes=None)
        batches = iter(lambda: list(islice(items, batch)), [])
        with _deaf_to_interrupts():
            results = parallel(delayed(_each)(work, each) for each in batches)
        for done in results:
            yield from done

    def _connect(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--scheduler needs an extra. Run: pip install 'betastar[dask]'") from None
        from joblib import parallel_config

        try:
            client = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
            self._stack.enter_context(client)
            client.wait_for_workers(1, timeout=60)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask worker answers at {address} ({error}). Check the address and the cluster."
            ) from None
        self._stack.enter_context(parallel_config(backend="dask", client=client))

    def _tracked(self, results: Iterator[Done], total: int, title: str) -> Iterator[Done]:
        from rich.console import Console
        from rich.progress import Progress

        if self._bar is None:
            self._bar = self._stack.enter_context(Progress(console=Console(stderr=True), transient=True))
        task = self._bar.add_task(title, total=total)
        for done in results:
            self._bar.advance(task)
            yield done
        self._bar.remove_task(task)


def _each(work: Callable[[Item], Done], items: list[Item]) -> list[Done]:
    # Once glibc has freed a block this large, it keeps the memory of one image for the next. Without that,
    # a quarter of the time goes on page faults.
    np.empty(1 << 24, np.uint8)
    return [work(item) for item in items]


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Processes started here inherit this, so Ctrl-C reaches only their parent, which stops them quietly."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT):
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield
