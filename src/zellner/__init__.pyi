from . import priors as priors
from .api.comparing import compare as compare
from .api.tables import example as example
from .api.weighing import bayes_factor as bayes_factor
from .errors import ConvergenceError as ConvergenceError
from .errors import DataError as DataError
from .errors import FormulaError as FormulaError
from .errors import OptionError as OptionError
from .errors import ZellnerError as ZellnerError
from .results.bayes_factor import BayesFactor as BayesFactor
from .results.comparison import Comparison as Comparison

__version__: str
