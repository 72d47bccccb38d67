"""All subsets, beside BayesFactor and BMS."""

import zellner as zn
from benchmarks.timing import EXAMPLES, SCRATCH, row, run_cli, run_r, saved, table, timed, timed_r

REGRESSION_BF = "regressionBF(rating ~ ., attitude, progress = FALSE)"


def compare(formula, data, **options):
    result = zn.compare(formula, data, **options)
    return result.models, result.terms


def rows():
    attitude = zn.example()
    ours = timed(lambda: compare("rating ~ .", attitude), 50)
    yield row("`attitude`, warm", ours, "BayesFactor", timed_r("library(BayesFactor)", REGRESSION_BF, 5))
    command = ("compare", EXAMPLES / "attitude.csv", "rating ~ .")
    theirs = timed(lambda: run_r(f"library(BayesFactor); {REGRESSION_BF}"), 9)
    yield row("`attitude`, whole process", timed(lambda: run_cli(*command), 9), "BayesFactor", theirs)
    first = timed(lambda: run_cli(*command, NUMBA_CACHE_DIR=str(SCRATCH / "cache")), 1, warm=False)
    yield row("`attitude`, first run ever", first)

    setup = f"library(BMS); d <- read.csv('{saved(table(200, 15), 'p15.csv')}')"
    bms = timed_r(setup, "bms(d, mcmc = 'enumerate', g = 'UIP', user.int = FALSE)") / 2**15
    cases = {"p = 15": table(200, 15), "p = 26": table(200, 26), "p = 26, pure noise": table(200, 26, effects=())}
    for name, data in cases.items():
        ours = timed(lambda data=data: compare("y ~ .", data)) / 2 ** (data.shape[1] - 1)
        yield row(f"Per model, n = 200, {name}", ours, "BMS (p = 15)", bms)
    path, memory = saved(table(200, 30, effects=()), "p30.csv"), []
    ours = timed(lambda: memory.append(run_cli("compare", path, "y ~ .")), 1, warm=False)
    yield row(f"2^30 models, pure noise, whole process ({memory[0]:.0f} MB)", ours)
