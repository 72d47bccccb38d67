"""How conclusions change with the scale r of the JZS prior."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from zellner.errors import OptionError
from zellner.priors.slopes import JZS, NAMED_SCALES

DEFAULT_SCALES = tuple(sorted([0.05, 0.1, 0.15, 0.2, 0.27, 0.6, 0.85, 1.0, 1.25, 1.5, *NAMED_SCALES.values()]))


def over_scales(figures: Callable[[JZS], Any], names: list[str], scales: Iterable[float | str] | None) -> pd.DataFrame:
    """A row of figures for each r."""
    priors = [JZS(scale) for scale in (DEFAULT_SCALES if scales is None else scales)]
    if not priors:
        raise OptionError("Give at least one value of r.")
    index = pd.Index([prior.scale for prior in priors], name="r")
    return pd.DataFrame(np.array([figures(prior) for prior in priors]), index, names).sort_index()
