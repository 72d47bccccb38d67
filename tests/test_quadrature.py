import numpy as np
import oracle
import pandas as pd
import pytest
from conftest import DATA
from hypothesis import given
from hypothesis import strategies as st

import zellner as zn
from zellner.evidence.quadrature import evidence, log_bayes_factors
from zellner.priors.slopes import JZS

EXTREMES = list(pd.read_csv(DATA / "jzs_extremes.csv", dtype=str).itertuples())


@pytest.mark.parametrize("row", EXTREMES, ids=lambda row: f"n={row.n},k={row.k},u={row.one_minus_r2},r={row.r}")
def test_extremes(row):
    found = evidence(JZS(row.r if row.r == "medium" else float(row.r)), int(row.n), int(row.k), float(row.one_minus_r2))
    assert found.log_bf == pytest.approx(float(row.log_bf), abs=1e-9, rel=1e-12)
    assert -np.expm1(found.log_shrunk) == pytest.approx(float(row.shrinkage), abs=1e-12)


@given(st.integers(1, 60), st.integers(2, 3000), st.floats(-30, 0))
def test_matches_a_dense_grid(slopes, spare_rows, log_unexplained):
    rows, unexplained = slopes + spare_rows, np.exp(log_unexplained)
    expected = oracle.integrate(rows, slopes, unexplained)[0]
    assert log_bayes_factors(JZS(), rows, slopes, unexplained) == pytest.approx(expected, abs=1e-9, rel=1e-12)


@pytest.mark.parametrize(
    ("prior", "expected"),
    [
        ("jzs", 12.2417867466),
        ('jzs(r="wide")', 12.4895377354),
        ("jzs(r=0.5)", 12.4895377354),
        ("JZS(ultrawide)", 12.6619547847),
        (JZS(0.5), 12.4895377354),
    ],
)
def test_priors_on_attitude(attitude, prior, expected):
    result = zn.bayes_factor("rating ~ complaints + learning", attitude, prior=prior)
    assert result.log_bf == pytest.approx(expected, abs=1e-9)
    assert result.error == 0


def test_against_another_model_uses_the_same_rows(attitude):
    gappy = attitude.astype(float)
    gappy.loc[3, "raises"] = np.nan
    result = zn.bayes_factor("rating ~ learning", gappy, against="rating ~ complaints + raises")
    rows = gappy.dropna()
    expected = oracle.log_bf(rows, ["learning"], "rating") - oracle.log_bf(rows, ["complaints", "raises"], "rating")
    assert result.log_bf == pytest.approx(expected, abs=1e-9)
    assert (result.rows_used, result.rows_dropped, result.missing) == (29, 1, {"raises": 1})
    assert "favour rating ~ complaints + raises" in str(result)
