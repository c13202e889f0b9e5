"""Work on several large arrays at once. NumPy and polars release the interpreter as they go."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Out = TypeVar("Out")

WORTH_THREADS = 100_000
THREADS = min(os.cpu_count() or 1, 4)

_threads = ContextVar("threads", default=THREADS)
_is_given_up = ContextVar[Event | None]("is_given_up", default=None)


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
    is_given_up = Event()
    with _pool(is_given_up) as pool:
        try:
            return list(pool.map(work, items))
        finally:
            is_given_up.set()


def stop_if_given_up() -> None:
    """For long work within `mapped`, which Ctrl-C or another item's error would otherwise wait for."""
    is_given_up = _is_given_up.get()
    if is_given_up and is_given_up.is_set():
        raise InterruptedError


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


def _pool(is_given_up: Event | None = None) -> "Executor":
    from concurrent.futures import ThreadPoolExecutor

    def prepare() -> None:
        _threads.set(1)
        _is_given_up.set(is_given_up)

    return ThreadPoolExecutor(threads(), initializer=prepare)
