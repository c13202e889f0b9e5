"""Work on several large arrays at once. NumPy and polars release the interpreter as they go."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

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


def started(job: Callable[[], Out], size: int) -> Callable[[], Out]:
    """Starts a job on `size` values beside this thread. What is returned waits for its result."""
    if size < WORTH_THREADS or threads() == 1:
        done = job()
        return lambda: done
    pool = _pool()
    running = pool.submit(job)
    pool.shutdown(wait=False)
    return running.result


def _pool() -> "Executor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads(), initializer=_threads.set, initargs=(1,))
