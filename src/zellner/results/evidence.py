"""A marginal likelihood, estimated by bridge sampling."""

from typing import TYPE_CHECKING, Any

from zellner.display.document import Piece
from zellner.estimators.bridge import Bridged
from zellner.results.base import Presentable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Evidence(Presentable):
    """`log_evidence` is the natural log of the density's integral, and `error` is its standard error."""

    _default_plot = "overlap"

    def __init__(self, bridged: Bridged, method: str, seed: int) -> None:
        self._bridged, self.method, self.seed = bridged, method, seed
        self.log_evidence, self.error = float(bridged.log_evidence), bridged.error

    def _fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("log_evidence", "error", "method", "seed")}

    def _pieces(self) -> list[Piece]:
        how = f"standard error {self.error:.2g}; bridge sampling, {self.method}; seed {self.seed}"
        return [f"Log evidence: {self.log_evidence:.4f} ({how})."]

    def _plot_overlap(self) -> "Figure":
        from zellner.display.plots.evidence import overlap

        return overlap(self._bridged.at_draws.ravel(), self._bridged.at_proposals)
