"""Tables as pandas frames."""

from importlib.resources import files

import pandas as pd

from zellner.errors import check_choice


def example(name: str = "attitude") -> pd.DataFrame:
    """Bundled data. `attitude` holds clerical employees' ratings of their supervisors in 30 departments.

    It comes from Chatterjee and Price (1977), Regression Analysis by Example, as in R's `datasets`.
    """
    check_choice("The example", name, ("attitude",))
    with (files("zellner") / "data" / f"{name}.csv").open() as file:
        return pd.read_csv(file)
