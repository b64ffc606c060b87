"""From data to rules in one call."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

from fcamine.lattice import iceberg_lattice
from fcamine.options import item_list
from fcamine.rules.frames import rule_frame
from fcamine.rules.options import RuleOptions


def association_rules(
    data: Any,
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    min_confidence: float = 0.8,
    basis: str = "mnr",
    targets: Iterable[Hashable] | None = None,
    min_lift: float | None = None,
    min_improvement: float | None = None,
    max_antecedent_length: int | None = None,
    allow_empty_antecedent: bool = False,
    metrics: Iterable[str] | str | None = None,
    exclude: Iterable[Hashable] | None = None,
    n_jobs: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
    max_memory: int | None = None,
) -> pd.DataFrame:
    """Mine association rules: by default the minimal non-redundant ones.

    Parameters
    ----------
    data : DataFrame, array, iterable of baskets or Transactions
        The transactions.
    min_support : float, optional
        The least share of the transactions that hold both sides of a rule, in (0, 1].
    min_count : int, optional
        The same as a number of transactions. Give exactly one of the two.
    min_confidence : float, default 0.8
        The least value of ``count(rule) / count(antecedent)``.
    basis : str, default "mnr"
        With g a generator and C its closure:

        - "generic": g -> C, the exact rules.
        - "informative": g -> each closed superset of C.
        - "reduced-informative": g -> each child of C.
        - "mnr", "reduced-mnr": "generic" together with either of those two.
        - "luxenburger": each closed itemset -> each of its children.
        - "representative": the rules that no rule with less on the left and more in all covers.
        - "all": every rule, as mlxtend gives them.
    targets : list of items, optional
        In place of a basis, the rules from each generator to each of these items.
    min_lift : float, optional
        The least value of ``confidence / consequent support``.
    min_improvement : float, optional
        Keep a rule only if its confidence exceeds by more than this that of each rule with the
        same consequent and a part of its antecedent, the empty part included.
    max_antecedent_length : int, optional
        The most items in an antecedent.
    allow_empty_antecedent : bool, default False
        Whether to include the rules from the empty set.
    metrics : list of str or "all", optional
        Further columns: "leverage", "conviction", "zhangs_metric", "jaccard", "certainty",
        "kulczynski" and "p_value" (Fisher's exact test, one-sided).
    exclude : list of items, optional
        Mine as if these items were not in the data.
    n_jobs, executor, progress, max_memory : optional
        As for `closed_itemsets`.

    Returns
    -------
    DataFrame
        ``antecedents, consequents, antecedent support, consequent support, support, confidence,
        lift, count`` and the `metrics`, by descending confidence, then count.

    Raises
    ------
    ResultTooLarge
        If the rules need more than `max_memory`.

    Examples
    --------
    >>> baskets = [["tea", "milk"], ["tea", "milk", "bun"], ["tea"], ["bun"]]
    >>> rules = association_rules(baskets, 0.5, min_confidence=0.6)
    >>> rules[["antecedents", "consequents", "confidence", "count"]]
      antecedents consequents  confidence  count
    0      {milk}       {tea}    1.000000      2
    1       {tea}      {milk}    0.666667      2
    """
    options = RuleOptions(
        min_confidence=min_confidence,
        basis=basis,
        targets=targets,
        min_lift=min_lift,
        min_improvement=min_improvement,
        max_antecedent_length=max_antecedent_length,
        allow_empty_antecedent=allow_empty_antecedent,
        metrics=metrics,
    )
    exclude = item_list(exclude)
    if both := [item for item in exclude if item in (options.targets or ())]:
        raise ValueError(f"{both[0]!r} is in both targets and exclude. Take it out of one.")
    lattice = iceberg_lattice(
        data,
        min_support,
        min_count=min_count,
        exclude=exclude,
        n_jobs=n_jobs,
        executor=executor,
        progress=progress,
        max_memory=max_memory,
    )
    return rule_frame(lattice._iceberg, options)
