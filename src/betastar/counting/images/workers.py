"""The same work on many images: in this process, on all cores, or on a Dask cluster."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager
from math import inf
from time import perf_counter, sleep
from typing import Self, TypeVar

import numpy as np

from betastar.core.threads import one_thread
from betastar.errors import InputError
from betastar.progress import shown, tracked
from betastar.spelling import for_shell, in_shell, option

Item = TypeVar("Item")
Done = TypeVar("Done")

ALONE_SECONDS = 1.0
"""Processes take about this long to start, so a job gets them only once it has run for as long."""


class Workers:
    """A context in which `map` runs. Leaving it, for whatever reason, stops the work.

    Work in this process may use threads, unless `jobs` says how many cores to take.
    """

    def __init__(
        self, jobs: int | None, scheduler: str | None = None, progress: bool = False, in_memory: bool = False
    ) -> None:
        """Images that are `in_memory` are sent to other processes only if that is asked for."""
        if jobs is not None and jobs < 1 and jobs != -1:
            raise InputError(f"{option('jobs')} is {jobs}. Give 1 or more, or leave it out to use all cores.")
        self._jobs, self._uses_threads = jobs or (1 if in_memory else -1), jobs in (None, -1)
        self._scheduler, self._progress = scheduler, progress
        self._stack = ExitStack()
        self._alone_until = 0.0
        self._lost: tuple[type[BaseException], ...] = (BrokenExecutor,)

    def __enter__(self) -> Self:
        _keep_freed_memory()
        if self._scheduler:
            self._connect(self._scheduler)
        else:
            self._alone_until = inf if self._jobs == 1 else perf_counter() + ALONE_SECONDS
        if not self._uses_threads:
            self._stack.enter_context(one_thread())
        # Threads share the filters, so one that is done with Pillow would end the silence of another.
        self._stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module=r"PIL\.")
        warnings.filterwarnings("ignore", module="joblib")  # It remarks on work that is cancelled.
        self._stack.enter_context(shown(self._progress))
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def map(
        self, work: Callable[[Item], Done], items: Iterable[Item], total: int, title: str
    ) -> Iterator[Done]:
        """The results in order. Only a few items are in hand at a time."""
        results = self._results(work, iter(items), total)
        counted = tracked(results, title, total)
        self._stack.callback(results.close)
        self._stack.callback(counted.close)
        return counted

    def _results(self, work: Callable[[Item], Done], items: Iterator[Item], total: int) -> Generator[Done]:
        for left in range(total, 0, -1):
            if self._scheduler or (left > 1 and perf_counter() > self._alone_until):
                yield from self._spread(work, items)
                return
            yield work(next(items))

    def _spread(self, work: Callable[[Item], Done], items: Iterator[Item]) -> Iterator[Done]:
        from joblib import Parallel, delayed

        local = {} if self._scheduler else {"initializer": _end_with_parent, "initargs": (os.getpid(),)}
        parallel = Parallel(self._jobs, return_as="generator", max_nbytes=None, **local)
        try:
            with _deaf_to_interrupts():
                results = parallel(delayed(_in_worker)(in_shell(), work, item) for item in items)
            yield from results
        except self._lost:
            advice = "Give each worker more" if self._scheduler else f"Use fewer, as with {option('jobs', 1)}"
            raise ChildProcessError(
                f"A worker was killed or lost, most likely for lack of memory. {advice}."
            ) from None

    def _connect(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            raise InputError(
                f"{option('scheduler')} needs an extra. Run: pip install 'betastar[dask]'"
            ) from None
        from joblib import parallel_config

        try:
            client = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
            self._stack.enter_context(client)
            client.wait_for_workers(1, timeout=60)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask worker answers at {address} ({error}). Check the address and the cluster."
            ) from None
        self._lost = (KilledWorker, CancelledError)
        self._stack.enter_context(parallel_config(backend="dask", client=client))


def _end_with_parent(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers. On POSIX they then get another parent."""

    def watch() -> None:
        while os.getppid() == parent:
            sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _in_worker(is_shell: bool, work: Callable[[Item], Done], item: Item) -> Done:
    _keep_freed_memory()
    with for_shell(is_shell), one_thread():
        return work(item)


def _keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it keeps the memory of one image for the next.

    Without that, counting masks of 1024² takes about 1.4 times as long, in page faults.
    """
    np.empty(1 << 24, np.uint8)


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Processes started here inherit this, so Ctrl-C reaches only their parent, which stops them quietly."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT):
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield
