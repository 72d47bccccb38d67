"""Model search, beside BMS."""

import time

import numpy as np

import zellner as zn
from benchmarks.timing import row, run_r, saved, table

RUNS = 4


def rows():
    """Efficiency is 1 / (squared error x time), so the figure is the time that a mean squared error of 1e-6 takes."""
    data, options = table(500, 100, effects=(0.5, 0.3, 0.2, 0.15, 0.12, 0.1)), {"prior": "g_prior"}
    truth = zn.compare("y ~ .", data, max_error=1e-4, seed=RUNS, **options).terms.inclusion.to_numpy()
    started = time.perf_counter()
    ours = [zn.compare("y ~ .", data, seed=seed, **options).terms.inclusion for seed in range(RUNS)]
    seconds = (time.perf_counter() - started) / RUNS
    script = f"""suppressMessages(library(BMS)); d <- read.csv('{saved(data, "p100.csv")}'); for (i in 1:{RUNS}) {{
        t <- system.time(m <- bms(d, burn = 2e4, iter = 2e5, g = 'UIP', mprior = 'random',
                                  nmodel = 0, user.int = FALSE))
        cat(t[3], coef(m, order.by.pip = FALSE)[, 1], '\\n') }}"""
    theirs = np.loadtxt(run_r(script).splitlines())
    costs = [
        np.mean((found - truth) ** 2) * spent / 1e-6
        for found, spent in ((np.array(ours), seconds), (theirs[:, 1:], theirs[:, 0].mean()))
    ]
    yield row("Search to an RMS error of 0.001, n = 500, p = 100", costs[0], "BMS", costs[1])

    for name, data in (("5 effects", table(200, 2000)), ("pure noise", table(200, 2000, effects=()))):
        started = time.perf_counter()
        first, second = (zn.compare("y ~ .", data, seed=seed).terms.inclusion for seed in (1, 2))
        work = f"Search, n = 200, p = 2,000, {name} (two seeds within {(first - second).abs().max():.3f})"
        yield row(work, (time.perf_counter() - started) / 2)
