"""Whether estimates differ from given values, when many are looked at together."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from simlab.engine.lanes import LANES
from simlab.report.study import Study

# For questions that every report asks. One report in twenty must not find a fair game unfair.
SURPRISE = 0.001


def sides(
    study: Study,
    rows: pd.DataFrame,
    value: str = "win_share",
    level: str = "fair",
    risk: float = 0.05,
) -> np.ndarray:
    """By row: 1 if it is shown to be above its level, -1 if below, otherwise 0.

    The intervals are widened (Bonferroni), so that `risk` bounds the chance of any false verdict
    among all the rows.
    """
    deals = rows["cell"].map(study.frame.set_index("cell")["deals"]).to_numpy()
    freedom, of_row = np.unique(np.clip(deals, 2, LANES) - 1, return_inverse=True)
    wider = (stdtrit(freedom, 1 - risk / 2 / max(len(rows), 1)) / stdtrit(freedom, 0.975))[of_row]
    gap = rows[value] - rows[level]
    above = gap > wider * (rows[value] - rows["ci_low"]) + 1e-12
    below = -gap > wider * (rows["ci_high"] - rows[value]) + 1e-12
    return above.to_numpy(int) - below.to_numpy(int)
