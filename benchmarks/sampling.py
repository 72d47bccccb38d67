"""Posterior draws, beside MCMCpack, mcmc and bambi."""

import os
import subprocess

import pandas as pd

import zellner as zn
from benchmarks.timing import EXAMPLES, row, run_cli, run_r, saved, table, timed, timed_r

BAMBI = """
import time, bambi, arviz, pandas
data = pandas.read_csv({path!r})
for _ in range(2):
    start = time.perf_counter()
    model = bambi.Model("rating ~ " + " + ".join(data.columns[1:]), data)
    arviz.summary(model.fit(inference_method="nutpie", progressbar=False))
print(time.perf_counter() - start)
"""


def rows():
    attitude, line = zn.example(), pd.read_csv(EXAMPLES / "line.csv")
    large = table(10_000, 10)
    for name, data, draws in (
        ("`attitude`", attitude.rename(columns={"rating": "y"}), 100_000),
        ("n = 10,000", large, 10_000),
    ):
        setup = f"library(MCMCpack); d <- read.csv('{saved(data, 'draws.csv')}')"
        seconds, effective = timed_r(setup, f"MCMCregress(y ~ ., d, mcmc = {draws})", then="min(effectiveSize(result))")
        ours = timed(lambda data=data: zn.fit("y ~ .", data, draws=25_000))
        ours /= zn.fit("y ~ .", data, draws=25_000).summary().ess_bulk.min()
        yield row(f"Per effective draw, {name}", ours, "MCMCpack", seconds / effective)

    setup = f"""library(mcmc); d <- read.csv('{EXAMPLES / "line.csv"}'); x <- d$x; y <- d$y
        f <- function(p) if (p[3] <= 0) -Inf else
            sum(dnorm(y, p[1] + p[2] * x, p[3], log = TRUE)) + dgamma(p[3], 2.5, scale = 2, log = TRUE)"""
    theirs = timed_r(setup, "metrop(f, c(0, 4, 10), 500000, scale = c(0.5, 0.1, 0.3))") / 500_000
    walk = {"prior": "sigma ~ gamma(2.5, scale=2)", "start": [0, 4, 10], "step": [0.5, 0.1, 0.3], "warmup": 0}
    ours = timed(lambda: zn.fit("y ~ x", line, chains=1, draws=500_000, **walk)) / 500_000
    yield row("Per step of the plain random walk, one chain", ours, "mcmc", theirs)

    peer = ()
    if python := os.environ.get("BAMBI_PYTHON"):
        script = BAMBI.format(path=str(EXAMPLES / "attitude.csv"))
        printed = subprocess.run([python, "-c", script], capture_output=True, check=True).stdout
        peer = ("bambi, nutpie", float(printed.split()[-1]))
    for name, prior in (("JZS", "jzs"), ("own priors", "slopes ~ student_t(3, 0, 1); sigma ~ half_cauchy(10)")):
        ours = timed(lambda prior=prior: zn.fit("rating ~ .", attitude, prior=prior).summary())
        yield row(f"Default fit and summary, `attitude`, {name}", ours, *peer)

    script = "suppressMessages(library(MCMCpack)); summary(MCMCregress(rating ~ ., attitude))"
    ours = timed(lambda: run_cli("fit", EXAMPLES / "attitude.csv", "rating ~ ."))
    yield row("Default fit and summary, `attitude`, whole process", ours, "MCMCpack", timed(lambda: run_r(script)))
