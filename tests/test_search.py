import math

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_averaging import FORMULA, PRIORS, mixed_table

import zellner as zn
from zellner.search import estimates
from zellner.space import prior as space_prior


def both(formula, table, seed=0, **options):
    return (zn.compare(formula, table, method=method, seed=seed, **options) for method in ("search", "enumerate"))


def assert_close(found, exact):
    np.testing.assert_allclose(found.terms.inclusion, exact.terms.inclusion, rtol=0, atol=0.01)
    np.testing.assert_allclose(found.terms.prior_inclusion, exact.terms.prior_inclusion, rtol=0, atol=1e-9)
    assert np.isfinite(found.terms.log_bf).equals(np.isfinite(exact.terms.log_bf))
    listed = found.models.merge(exact.models, on="terms").head(3)
    np.testing.assert_allclose(listed.log_bf_x, listed.log_bf_y, atol=1e-6)
    np.testing.assert_allclose(listed.probability_x, listed.probability_y, atol=0.015)


def two_modes():
    table = oracle.random_table(3, 200, 16).eval("y = x0 + x2 + 0.3 * y")
    return table.eval("x1 = x0 + 0.003 * x1").eval("x3 = x2 + 1e-6 * x3")


@pytest.mark.parametrize("table", [oracle.random_table(1, 80, 24, 0.8, noise=3), two_modes()], ids=["24", "two modes"])
def test_errors_are_small_and_as_stated(table):
    exact, runs = zn.compare("y ~ .", table), [zn.compare("y ~ .", table, method="search", seed=s) for s in range(6)]
    for found in runs:
        assert_close(found, exact)
    misses = np.array([found.terms.inclusion - exact.terms.inclusion for found in runs])
    errors = np.array([found.terms.inclusion_error for found in runs])
    assert errors.max() < 0.0025
    assert 0.6 < np.sqrt(np.mean(misses**2) / np.mean(errors**2)) < 1.6


@settings(max_examples=12)
@given(
    st.integers(0, 2**31),
    st.sampled_from(PRIORS),
    st.sampled_from(["uniform", "beta_binomial", "bernoulli(0.1, 0.9, 0.3, 0.5, 0.6, 0.2)"]),
    st.sampled_from(["flat", "shared"]),
    st.sampled_from([None, 1, 3]),
)
def test_everything_mixed_matches_enumeration(seed, prior, model_prior, always_prior, max_size):
    options = {"prior": prior, "model_prior": model_prior, "always_prior": always_prior, "max_size": max_size}
    table = mixed_table(seed)
    found, exact = both(FORMULA, table, always="z", weights="w", **options)
    assert_close(found, exact)
    np.testing.assert_allclose(found.coefficients()[["mean", "sd"]], exact.coefficients()[["mean", "sd"]], atol=0.04)
    np.testing.assert_allclose(found.predict(table)["mean"], exact.predict(table)["mean"], atol=0.05)


@pytest.mark.parametrize(
    "table",
    [
        oracle.random_table(1, 12, 15),
        oracle.random_table(2, 40, 8).eval("copy = x1").eval("again = x1").eval("total = x2 + x3"),
        oracle.random_table(3, 9, 5).assign(f=list("abc") * 3, h=list("abcdaabcd")),
        oracle.random_table(4, 100, 8).eval("y = x0 + x1 + 1e-8 * y"),
        oracle.random_table(5, 300, 20).eval("y = x1 + 0.1 * y").eval("x1 = x0 + 0.01 * x1"),
    ],
    ids=["p > n", "dependent", "factors and few rows", "nearly exact", "a pair that works only together"],
)
def test_awkward_data(table):
    assert_close(*both("y ~ .", table))


def test_matched_models():
    found, exact = both("y ~ a * f + b", mixed_table(3).eval("y = 0.1 * y + c"))
    np.testing.assert_allclose(found.matched_terms, exact.matched_terms, atol=0.05)


def test_the_sampled_prior_is_close_to_the_exact_one(monkeypatch):
    table = oracle.random_table(0, 100, 14)
    exact = zn.compare("y ~ (.)^2", table, max_error=0.1).terms.prior_inclusion
    monkeypatch.setattr(space_prior, "_EXACT_TERMS", 13)
    np.testing.assert_allclose(zn.compare("y ~ (.)^2", table, max_error=0.1).terms.prior_inclusion, exact, atol=0.002)


def test_auto_searches_among_many_and_says_so(monkeypatch):
    table = oracle.random_table(0, 70, 300)
    table["y"] = 2 * table.x7 - 2 * table.x250 + np.random.default_rng(1).normal(size=70)
    result = zn.compare("y ~ .", table, max_error=0.01)
    assert (result.method, result.median_terms) == ("search", ("x7", "x250"))
    assert "capped at 40 terms" in str(result)
    assert result.coefficients()["mean"]["x7"] == pytest.approx(2, abs=0.4)
    monkeypatch.setenv("ZELLNER_THREADS", "1")
    pd.testing.assert_frame_equal(zn.compare("y ~ .", table, max_error=0.01).terms, result.terms)
    assert zn.compare("y ~ .", table.iloc[:, -60:], max_size=3).method == "enumerate"


def test_models_larger_than_any_start():
    table = oracle.random_table(0, 900, 160, noise=0.1)
    t = zn.fit("y ~ .", table, draws=1).ols.coefficients.t.abs().iloc[1:]
    inclusion = zn.compare("y ~ .", table, max_error=0.02).terms.inclusion
    assert (t > 8).sum() > 60
    assert inclusion[t > 8].min() > 0.999 > 0.2 > inclusion[t < 1].max()


def test_chains_that_disagree_at_the_cap_are_an_error(monkeypatch):
    monkeypatch.setattr(estimates, "MAX_WORK", 1e6)
    with pytest.raises(zn.ConvergenceError, match="chains still disagree"):
        zn.compare("y ~ .", two_modes(), method="search")


def test_bayes_factors_where_the_chains_never_go():
    table = oracle.random_table(0, 5000, 12).eval("x1 = x0 + 0.1 * x1").eval("x2 = x0 + 0.1 * x2")
    table["y"] = table.x0 * table.x1 + np.random.default_rng(1).normal(size=5000)
    exact, found = (zn.compare("y ~ . + x0:x1 + x0:x2", table, method=how).terms for how in ("enumerate", "search"))
    assert exact.log_bf.max() > 50
    np.testing.assert_allclose(found.log_bf, exact.log_bf, atol=3)


def test_a_sampled_prior_treats_like_terms_alike():
    table, mains = oracle.random_table(0, 300, 16, noise=100), np.arange(17)
    formula = f"y ~ ({' + '.join(table.columns.drop('y'))})^2"
    found = zn.compare(formula, table, model_prior="bernoulli(0.05)", method="search", max_error=0.1).terms
    pairs = mains * (mains - 1) / 2
    weights = np.array([math.comb(16, count) for count in mains]) * (0.05 / 0.95) ** mains / 0.95**pairs
    expected = np.repeat([weights @ mains / 16, 0.05 * weights @ pairs / 120], [16, 120]) / weights.sum()
    np.testing.assert_allclose(found.prior_inclusion, expected, rtol=0.01)
