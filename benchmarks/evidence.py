"""Bayes factors from draws, beside BayesFactor with bridgesampling."""

import time

import numpy as np

import zellner as zn
from benchmarks.timing import row, timed, timed_r

PEER = """library(BayesFactor); library(bridgesampling)
    y <- attitude$rating; x <- scale(as.matrix(attitude[-1]), scale = FALSE); n <- 30; k <- 6; xx <- crossprod(x)
    log_det <- as.numeric(determinant(xx)$modulus); model <- lmBF(formula(attitude), attitude)
    log_density <- function(p, data) {
        b <- p[2:7]; s2 <- p[8]; g <- n * p[9]
        sum(dnorm(y, p[1] + x %*% b, sqrt(s2), log = TRUE)) - log(s2) +
            (log_det - k * log(2 * pi * g * s2) - sum(b * (xx %*% b)) / (g * s2)) / 2 +
            0.5 * log(1 / (16 * pi)) - 1.5 * log(p[9]) - 1 / (16 * p[9]) }
    null <- lgamma((n - 1) / 2) - (n - 1) / 2 * log(pi * sum((y - mean(y))^2)) - log(n) / 2
    miss <- function() {
        draws <- as.matrix(posterior(model, iterations = 16000, progress = FALSE))[, 1:9]
        lower <- setNames(c(rep(-Inf, 7), 0, 0), colnames(draws))
        found <- bridge_sampler(draws, log_posterior = log_density, data = NULL, lb = lower,
                                ub = setNames(rep(Inf, 9), colnames(draws)), method = "warp3", silent = TRUE)
        found$logml - null - model@bayesFactor$bf }"""


def rows():
    attitude = zn.example()

    def estimate(seed=None):
        return zn.bayes_factor("rating ~ .", attitude, method="bridge", seed=seed).log_bf

    misses = np.array([estimate(seed) for seed in range(30)]) - zn.bayes_factor("rating ~ .", attitude).log_bf
    seconds, rmse = timed_r(PEER, "miss()", then="sqrt(mean(replicate(30, miss())^2))")
    work = f"Bridge estimate with 16,000 draws, `attitude` (RMSE {np.sqrt(np.mean(misses**2)):.4f})"
    yield row(work, timed(estimate, 20), f"BayesFactor, bridgesampling (RMSE {rmse:.4f})", seconds)

    started = time.perf_counter()
    zn.study("rating ~ .", attitude, seed=1)
    yield row("Study of 63 models, 100 trials", time.perf_counter() - started)
