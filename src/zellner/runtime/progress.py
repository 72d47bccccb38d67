"""A progress bar on standard error, shown once a job has run long enough to need one."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_QUIET_SECONDS = 0.7


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each amount of work done."""
    started, done = time.monotonic(), 0.0
    bar: Any = None
    watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)

    with ExitStack() as stack:

        def advance(amount: float) -> None:
            nonlocal bar, done
            done += amount
            if bar is not None:
                bar.advance(bar.task_ids[0], amount)
            elif watched and time.monotonic() - started > _QUIET_SECONDS:
                bar = stack.enter_context(_bar())
                bar.add_task(label, total=total, completed=done)

        yield advance


def _bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "left")
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
