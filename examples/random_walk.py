"""The textbook random walk on a straight line, with every setting picked by hand."""

from pathlib import Path

import zellner as zn

fit = zn.fit(
    "y ~ x",
    Path(__file__).with_name("line.csv"),
    prior={"sigma": "gamma(shape=2.5, scale=2)"},
    start={"x": 4, "Intercept": 0, "sigma": 10},
    step={"x": 0.1, "Intercept": 0.5, "sigma": 0.3},
    chains=1,
    warmup=5_000,
    draws=50_000,
    seed=1,
)
print(fit)
fit.plot("trace", path="random_walk.png")
