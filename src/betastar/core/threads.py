"""Work on several large arrays at once. NumPy and polars release the interpreter as they go."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Out = TypeVar("Out")

WORTH_THREADS = 100_000
THREADS = min(os.cpu_count() or 1, 4)

_threads = ContextVar("threads", default=THREADS)


def threads() -> int:
    """How many `mapped` would use here. Within its own work that is 1, since the cores are taken."""
    return _threads.get()


@contextmanager
def one_thread() -> Iterator[None]:
    token = _threads.set(1)
    try:
        yield
    finally:
        _threads.reset(token)


def mapped(work: Callable[[Item], Out], items: Sequence[Item], size: int) -> list[Out]:
    """`map`, where each item holds `size` values. The first item that fails is the one that raises."""
    if size < WORTH_THREADS or len(items) < 2 or threads() == 1:
        return list(map(work, items))
    with _pool() as pool:
        return list(pool.map(work, items))


class Started(Generic[Out]):
    """A job on `size` values, which runs beside this thread. A call waits for its result."""

    def __init__(self, job: Callable[[], Out], size: int) -> None:
        self._running: Future[Out] | None = None
        if size < WORTH_THREADS or threads() == 1:
            self._done = job()
        else:
            pool = _pool()
            self._running = pool.submit(job)
            pool.shutdown(wait=False)

    def __call__(self) -> Out:
        if running := self._running:
            # A future holds a lock, with which no result could be copied.
            self._done, self._running = running.result(), None
        return self._done


def _pool() -> "Executor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads(), initializer=_threads.set, initargs=(1,))
