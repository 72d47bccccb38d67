"""A comparison's plots: each chooses what to show, and hands it to a drawing function."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from zellner.errors import check_choice, check_count
from zellner.priors.slopes import NAMED_SCALES
from zellner.results.comparison_text import Comparison, ranked_terms, shown_coefficients


def inclusion(result: Comparison, terms: int = 30) -> Any:
    shown, title = _leading(result, terms)
    return _draw().inclusion(shown.index, *shown[["prior_inclusion", "inclusion", "inclusion_error"]].T.values, title)


def models(result: Comparison, terms: int = 30, models: int = 20) -> Any:
    best = result.models.head(check_count("models", models, most=200))
    ranked = ranked_terms(result)
    used = ranked[ranked.index.isin(set().union(*best.terms)) | (len(ranked) <= 12)]
    shown = used.head(check_count("terms", terms, most=500)) if len(used) else ranked.head(1)
    title = f"The {len(shown)} most probable of the {len(used):,} terms in these models" * (len(shown) < len(used))
    held = np.array([shown.index.isin(model) for model in best.terms])
    return _draw().model_map(shown.index, held, best.probability, title)


def coefficients(
    result: Comparison, terms: int = 30, level: float = 0.95, conditional: bool = False, standardised: bool = True
) -> Any:
    """Slopes in different units share one axis only if they are standardised."""
    dataset, title = result._model.dataset, _leading(result, terms)[1]
    table = result.coefficients(level, conditional=conditional).iloc[1:]
    if standardised:
        spreads = dataset.summary.spread
        table = table.mul([spreads[dataset.places[column]] / spreads[-1] for column in result._model.columns], axis=0)
    table = table.loc[shown_coefficients(result, terms)[1:][: 2 * terms]]
    quantity = ("Standardised slope" if standardised else "Slope") + " if included" * conditional
    caption = f"{quantity}: mean and {level:.0%} interval"
    return _draw().intervals(table.index, table["mean"], table.lower, table.upper, caption, title)


def posterior(result: Comparison, parameters: str | Sequence[str] | None = None) -> Any:
    names, found = result._model.coefficients, result._average()
    chosen = shown_coefficients(result, 9)[1:10] if parameters is None else np.ravel(parameters).tolist()
    for name in chosen:
        check_choice("A coefficient", name, names)
    draws = {name: (found.draws[names.index(name)], found.inclusion[names.index(name)]) for name in chosen}
    return _draw().spikes_and_slabs({name: (values[values != 0], share) for name, (values, share) in draws.items()})


def size(result: Comparison) -> Any:
    return _draw().model_sizes(result.sizes.to_numpy())


def robustness(result: Comparison, scales: Iterable[float | str] | None = None) -> Any:
    return robustness_of(result, result.robustness(scales))


def robustness_of(result: Comparison, table: Any) -> Any:
    shown, title = _leading(result, 8)
    return _draw().robustness(table.index, {term: table[term] for term in shown.index}, NAMED_SCALES, False, title)


def _leading(result: Comparison, most: int) -> tuple[Any, str]:
    shown, total = ranked_terms(result, check_count("terms", most, most=500)), len(result.free_terms)
    return shown, f"The {len(shown)} most probable of {total:,} terms" * (len(shown) < total)


def _draw() -> Any:
    """matplotlib takes longer to import than most comparisons take to run."""
    return import_module("zellner.display.plots.averaging")
