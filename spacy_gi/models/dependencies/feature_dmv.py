"""The log-linear DMV (Berg-Kirkpatrick et al. 2010)."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from ..estimators import Templates, tying
from .dmv import DMV


@dataclass(eq=False)
class FeatureDMV(DMV):
    """Each table is a softmax of features: the whole event, and copies of it with the tags
    coarsened to families (nominals, verbs and so on) and with the side and valence left out."""

    estimator: Literal["logistic-normal"] = "logistic-normal"
    variance: float = 0.05

    def _templates(self, name: str, shape: tuple[int, ...]) -> Templates:
        tag, two = [np.arange(shape[0]), self._families], np.arange(2)
        side = valence = [two, None]
        axes: dict[str, list] = {
            "root": [tag],
            "choose": [tag, side, tag],
            "decide": [tag, side, valence, [two]],
        }
        return [tying(shape, *choice) for choice in product(*axes[name])]
