import pickle

import numpy as np
import oracle
import pytest
from sklearn.feature_selection import SelectFromModel
from sklearn.utils.estimator_checks import parametrize_with_checks

from zellner.sklearn import BayesianAveragingRegressor

CANNOT_APPLY = {
    "check_sample_weight_equivalence_on_dense_data": "Weights are precisions, so a weight of 2 is not a repeated row."
}


@parametrize_with_checks([BayesianAveragingRegressor()], expected_failed_checks=lambda _: CANNOT_APPLY)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_matches_brute_force():
    table, weights = oracle.random_table(1, 40, 4) + 3, np.linspace(0.5, 1.5, 40)
    x, expected = table.drop(columns="y"), oracle.compare_table(table, weights=weights)
    model = pickle.loads(pickle.dumps(BayesianAveragingRegressor().fit(x, table.y, 10 * weights)))
    np.testing.assert_allclose([model.intercept_, *model.coef_], expected.mean, atol=1e-8)
    np.testing.assert_allclose(model.inclusion_probabilities_, expected.terms.inclusion, atol=1e-8)
    far = np.column_stack([np.ones(40), 4 * x])
    mean, sd = model.predict(4 * x, return_std=True)
    np.testing.assert_allclose(mean, far @ expected.mean)
    np.testing.assert_allclose(sd**2 - model.noise_variance_, np.vecdot(far @ expected.covariance, far), rtol=0.1)


def test_selection_exact_fits_and_constant_features():
    x = np.column_stack([np.random.default_rng(0).normal(size=(50, 4)), np.ones(50)])
    selector = SelectFromModel(
        BayesianAveragingRegressor(), importance_getter="inclusion_probabilities_", threshold=0.5
    )
    assert list(selector.fit(x, 2 * x[:, 1] - x[:, 3] + 5).get_support(indices=True)) == [1, 3]
    assert list(selector.estimator_.coef_) == pytest.approx([0, 2, 0, -1, 0], abs=1e-6)
    assert BayesianAveragingRegressor().fit(x, x[:, 0] + 1e9).coef_[0] == pytest.approx(1, abs=1e-3)
