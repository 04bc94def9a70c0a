"""`DistributedLDA`: the scikit-learn face of `fit`."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ratecheck.dlda._batches import reject_masked
from ratecheck.dlda._dask import digest_partitions
from ratecheck.dlda._digest import (
    MAX_MACHINES,
    Digest,
    build_class_count_error,
    digest_shards,
    group_indices,
)
from ratecheck.dlda._fit import Rule, Settings, fit_digests
from ratecheck.dlda._machines import InProcessBackend
from ratecheck.dlda._partitions import compute_labels, map_partitions
from ratecheck.dlda._weights import Floats
from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_integer


class DistributedLDA(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Two-class linear discriminant analysis, fitted on machines that do not share their rows.

    `method`, `correct_bias` and `priors` are as in `dlda.fit`. The rows are dealt among
    `n_machines`, each class evenly, unless `fit` is told which machine holds each row. Each
    partition of a Dask array or frame is a machine, and predictions for one stay lazy.

    A fit sets `coef_`, `intercept_`, `classes_` and `priors_` as scikit-learn's LDA does, and also
    `n_machines_`, `rule_`, and `traffic_`, the rounds taken and the numbers sent. An averaging
    method warns when the machines are so small that it may cost over two points of accuracy.
    """

    def __init__(
        self,
        method: str = "auto",
        n_machines: int = 1,
        correct_bias: bool = True,
        priors: ArrayLike | None = None,
    ) -> None:
        self.method = method
        self.n_machines = n_machines
        self.correct_bias = correct_bias
        self.priors = priors

    def fit(self, X: Any, y: Any, machine: ArrayLike | None = None) -> Self:
        """Fit the rule. `machine` gives each row's machine, by any kind of name.

        If it raises, the estimator is left as it was.
        """
        previous_state = dict(vars(self))
        try:
            self._fit_rule(X, y, machine)
        except BaseException:
            self.__dict__ = previous_state
            raise
        return self

    def _fit_rule(self, X: Any, y: Any, machine: ArrayLike | None) -> None:
        for name, values in (("X", X), ("y", y), ("machine", machine)):
            reject_masked(name, values)
        settings = Settings(self.method, self.correct_bias, self.priors, text_as_numbers=False)
        requested = require_integer("n_machines", self.n_machines, least=1, most=MAX_MACHINES)
        if _is_lazy(X):
            if machine is not None:
                raise InputError("machine cannot be given for Dask data: each partition is one")
            _check_machine_count(
                requested, X.numblocks[0] if hasattr(X, "chunks") else X.npartitions, "X"
            )
            backend, digests = digest_partitions(X, y)
            validate_data(self, X._meta, skip_check_array=True)
            rule = fit_digests(backend, digests, settings)
            self.classes_ = np.array(rule.classes)
        else:
            rule = fit_digests(
                InProcessBackend(), list(self._digest_arrays(X, y, machine, requested)), settings
            )
        if caution := rule.caution:
            warnings.warn(caution, stacklevel=3)
        self._store_rule(rule)

    def _digest_arrays(self, X: Any, y: Any, machine: Any, requested: int) -> Iterator[Digest]:
        for name, dtype in X.dtypes.items() if hasattr(X, "iloc") and X.ndim == 2 else ():
            if getattr(dtype, "kind", "") in ("M", "m"):
                raise InputError(
                    f"column {name!r} holds dates or times; drop it or make it a number"
                )
        # The pass over the rows finds values that are not finite, and says where they are.
        X, y = validate_data(self, X, y, ensure_all_finite=False)
        try:
            self.classes_ = np.unique(y)
        except TypeError:
            raise InputError("y must hold only numbers or only text, none missing") from None
        if len(self.classes_) != 2:
            check_classification_targets(y)
            raise build_class_count_error(self.classes_[:3].tolist(), "y")
        codes = (y == self.classes_[1]).astype(np.int8)
        features = list(getattr(self, "feature_names_in_", ())) or None
        if machine is None:
            yield digest_shards({"X": (X, codes)}, requested, features)
            return
        if np.shape(machine) != y.shape:
            raise InputError(
                f"machine must name one machine for each of {len(y)} rows, "
                f"got shape {np.shape(machine)}"
            )
        try:
            names, indices = np.unique(machine, return_inverse=True)
        except TypeError:
            raise InputError("machine must hold only numbers or only text, none missing") from None
        if np.any(names != names):
            raise InputError("machine must name a machine for each row, but holds NaN")
        _check_machine_count(requested, len(names), "machine")
        for index, rows in group_indices(indices):
            yield digest_shards(
                {f"machine {names.item(index)!r}": (X[rows], codes[rows])}, 1, features
            )

    def _store_rule(self, rule: Rule) -> None:
        first, second = self.classes_.tolist()
        self.rule_ = replace(rule, classes=(first, second))
        self.coef_ = rule.coef[None, :]
        self.intercept_ = np.array([rule.intercept])
        fractions = np.array(rule.counts) / sum(rule.counts)
        self.priors_ = fractions if self.priors is None else np.array(self.priors, dtype=float)
        self.n_features_in_ = len(rule.coef)
        self.n_machines_ = rule.machines
        self.traffic_ = rule.traffic

    def decision_function(self, X: Any) -> Any:
        """The log odds of `classes_[1]`."""
        return self._map_log_odds(X, np.asarray)

    def predict(self, X: Any) -> Any:
        """The more probable class."""
        return self._map_log_odds(X, lambda odds: self.classes_[(odds > 0).astype(int)])

    def predict_proba(self, X: Any) -> Any:
        """The probability of each of `classes_`."""
        return self._map_log_odds(X, lambda odds: special.expit(np.outer(odds, [-1, 1])))

    def predict_log_proba(self, X: Any) -> Any:
        """The log probability of each of `classes_`, accurate far into the tails."""
        return self._map_log_odds(X, lambda odds: special.log_expit(np.outer(odds, [-1, 1])))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The fraction of rows predicted correctly. Of Dask data only the labels are gathered."""
        reject_masked("y", y)
        if _is_lazy(X) and _is_lazy(y):
            labels = compute_labels(self.predict, X, y)
        else:
            labels = [x.compute() if _is_lazy(x) else x for x in (y, self.predict(X))]
        return float(accuracy_score(*labels, sample_weight=sample_weight))

    def _map_log_odds(self, X: Any, transform: Callable[[Floats], NDArray[Any]]) -> Any:
        check_is_fitted(self, "coef_")
        if _is_lazy(X):
            on_rows = partial(self._map_log_odds, transform=transform)
            return map_partitions(on_rows, X, transform(np.empty(0)))
        reject_masked("X", X)
        X = validate_data(self, X, reset=False, ensure_min_samples=0)
        return transform(X @ self.coef_[0] + self.intercept_[0])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _is_lazy(X: Any) -> bool:
    return hasattr(X, "npartitions") and hasattr(X, "to_delayed")


def _check_machine_count(requested: int, found: int, where: str) -> None:
    if requested not in (1, found):
        raise InputError(f"n_machines is {requested}, but {where} splits the rows among {found}")
