"""Clocks, inputs and the table's rows."""

import atexit
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

HEADER = "| Work | zellner | Peer | Peer's figure | Times faster |\n|---|---|---|---|---|"
EXAMPLES = Path(__file__).parent.parent / "examples"
PEER_MEMORY = 12 * 2**30

_scratch = tempfile.TemporaryDirectory()
atexit.register(_scratch.cleanup)
SCRATCH = Path(_scratch.name)


def row(work, ours, peer="", theirs=None):
    """Both figures are seconds, for the same amount of work."""
    ratio = "" if theirs is None else f"{theirs / ours:,.{1 if theirs < 20 * ours else 0}f}"
    return f"| {work} | {duration(ours)} | {peer} | {'' if theirs is None else duration(theirs)} | {ratio} |"


def duration(seconds):
    unit, size = next((u for u in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if seconds >= u[1]), ("ns", 1e-9))
    return f"{seconds / size:.3g} {unit}"


def timed(call, repeats=5, warm=True):
    """The median time, after one untimed call."""
    times = []
    for _ in range(repeats + warm):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[warm:])


def run_r(script):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (PEER_MEMORY, PEER_MEMORY))

    done = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True, preexec_fn=cap_memory)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def timed_r(setup, call, repeats=3, then=""):
    """The median time of `call` inside R, after one untimed call. `then` gives further figures from its `result`."""
    script = f"""suppressMessages({{ {setup} }}); times <- c()
        for (i in 0:{repeats}) {{ t0 <- Sys.time(); invisible(capture.output(result <- {call}))
            times <- c(times, as.numeric(Sys.time() - t0, units = "secs")) }}
        cat("\\n", format(c(median(times[-1]){", " + then if then else ""}), digits = 12))"""
    figures = [float(word) for word in run_r(script).splitlines()[-1].split()]
    return figures if then else figures[0]


def run_cli(*arguments, **environment):
    """Run the command, and return its peak memory in MB."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment
    # A child inherits its parent's peak, so a small go-between starts the command.
    go_between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    command = [sys.executable, "-S", "-c", go_between, sys.executable, "-m", "zellner", *map(str, arguments)]
    return float(subprocess.run(command, env=environment, check=True, capture_output=True).stdout)


def table(rows, predictors, effects=(0.6, 0.5, 0.4, 0.3, 0.2), correlation=0.3, seed=0):
    """The response comes first, as BMS expects."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, predictors)) * (1 - correlation) ** 0.5 + rng.normal(size=(rows, 1)) * correlation**0.5
    y = x[:, : len(effects)] @ np.array(effects, float) + rng.normal(size=rows)
    return pd.DataFrame({"y": y, **{f"x{index}": x[:, index] for index in range(predictors)}})


def saved(frame, name):
    frame.to_csv(SCRATCH / name, index=False, float_format="%.6f")
    return SCRATCH / name
