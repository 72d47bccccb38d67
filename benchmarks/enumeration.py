"""All subsets, beside BayesFactor and BMS."""

import numpy as np

import zellner as zn
from benchmarks.timing import EXAMPLES, row, run_cli, run_r, saved, table, timed, timed_r

REGRESSION_BF = "regressionBF(rating ~ ., attitude, progress = FALSE)"
BMS = "bms(d, mcmc = 'enumerate', g = 'UIP', user.int = FALSE)"


def compare(formula, data, **options):
    result = zn.compare(formula, data, **options)
    return result.models, result.terms


def per_model(formula, data, then=lambda result: result.terms, **options):
    return timed(lambda: then(zn.compare(formula, data, **options))) / zn.compare(formula, data, **options).model_count


def rows():
    attitude = zn.example()
    ours = timed(lambda: compare("rating ~ .", attitude), 50)
    yield row("`attitude`, warm", ours, "BayesFactor", timed_r("library(BayesFactor)", REGRESSION_BF, 5))
    command = ("compare", EXAMPLES / "attitude.csv", "rating ~ .")
    theirs = timed(lambda: run_r(f"library(BayesFactor); {REGRESSION_BF}"), 9)
    yield row("`attitude`, whole process", timed(lambda: run_cli(*command), 9), "BayesFactor", theirs)
    theirs = timed_r("library(BayesFactor)", "lmBF(formula(attitude), attitude)", 20)
    yield row(
        "One Bayes factor, `attitude`",
        timed(lambda: zn.bayes_factor("rating ~ .", attitude), 50),
        "BayesFactor",
        theirs,
    )

    bms = timed_r(f"library(BMS); d <- read.csv('{saved(table(200, 15), 'p15.csv')}')", BMS, 5) / 2**15
    plain, noise = table(200, 26), table(200, 26, effects=())
    mixed = table(200, 20).assign(f=np.resize(list("abc"), 200), h=np.resize(list("abcde"), 200))
    cases = {
        "p = 15": per_model("y ~ .", table(200, 15)),
        "p = 26": per_model("y ~ .", plain),
        "p = 26, pure noise": per_model("y ~ .", noise),
        "p = 26, with averaged coefficients": per_model("y ~ .", plain, lambda result: result.coefficients()),
        "p = 26, `hyper_g_n`, weighted": per_model("y ~ .", plain, prior="hyper_g_n", weights=np.linspace(1, 2, 200)),
        "2 factors, 20 numbers, 6 interactions": per_model("y ~ . + f:(x0 + x1) + (x2 + x3 + x4)^2 + h:x5", mixed),
        "p = 60, `max_size=5`": per_model("y ~ .", table(200, 60), max_size=5),
    }
    for name, ours in cases.items():
        yield row(f"Per model, n = 200, {name}", ours, "BMS (p = 15)", bms)
    path, memory = saved(table(200, 30, effects=()), "p30.csv"), []
    ours = timed(lambda: memory.append(run_cli("compare", path, "y ~ .")), 1, warm=False)
    yield row(f"2^30 models, pure noise, whole process ({memory[0]:.0f} MB)", ours)
