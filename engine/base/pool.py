"""The engine's one pool of threads, for blocks of rows and for columns."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from engine.base.progress import report

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# More threads than this only queue for the interpreter lock and the memory bus.
MOST_THREADS = 8
_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(_cores, MOST_THREADS)

# With its usual buffer, NumPy copies a block's rows into it before working on them.
SMALL_BUFFER = 1_024
# Once glibc has freed one large block, it stops handing smaller ones back to the system. Without this,
# every temporary array of every block is paged in afresh, which can cost more than the arithmetic.
np.empty(30_000_000, np.uint8)

_executor = ThreadPoolExecutor(THREADS, thread_name_prefix="engine")
_lock = threading.Lock()
_holders = 0
_limit: Any = None


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread while any job is inside: its threads would fight the pool's."""
    global _holders, _limit
    with _lock:
        if _holders == 0:
            _limit = _controller().limit(limits=1, user_api="blas")
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _limit.restore_original_limits()


def in_parallel(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """Yield `work(item)` in order, with few enough in flight to bound memory and cancel quickly.

    `work` must not use the pool itself.
    """

    def silent(item: Item) -> Outcome:
        with np.errstate(all="ignore"):
            np.setbufsize(SMALL_BUFFER)
            return work(item)

    pending: deque[Future[Outcome]] = deque()
    try:
        with single_blas_thread():
            for item in items:
                pending.append(_executor.submit(silent, item))
                if len(pending) > 2 * THREADS:
                    yield pending.popleft().result()
                    report()
            while pending:
                yield pending.popleft().result()
                report()
    finally:
        for future in pending:
            future.cancel()
