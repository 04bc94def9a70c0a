"""`CommunityExtractor`: the scikit-learn face of `extract`."""

from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from ratecheck.runtime.generators import Seed
from ratecheck.sbm._extract import extract


class CommunityExtractor(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Communities on a background, found by `sbm.extract`, whose `rng` is `random_state` here.

    `fit` takes an adjacency matrix or a graph. It sets `labels_`, with -1 for the background as
    scikit-learn labels noise, and `probabilities_`, `edge_probabilities_`, `n_communities_`,
    `log_bayes_factor_` and `model_`, as in `Extraction`.
    """

    def __init__(
        self,
        n_communities: int | None = None,
        *,
        max_communities: int = 50,
        random_state: Seed | np.random.RandomState = None,
    ) -> None:
        self.n_communities = n_communities
        self.max_communities = max_communities
        self.random_state = random_state

    def fit(self, X: Any, y: None = None) -> Self:
        """Extract the communities of the graph `X`. `y` is ignored."""
        if issparse(X) or hasattr(X, "__array__"):
            X = validate_data(self, X, accept_sparse="csr", ensure_non_negative=True)
        seed = self.random_state
        rng = seed.randint(2**31 - 1) if isinstance(seed, np.random.RandomState) else seed
        found = extract(X, self.n_communities, max_communities=self.max_communities, rng=rng)
        self.labels_ = found.labels
        self.probabilities_ = found.probabilities
        self.edge_probabilities_ = found.edge_probabilities
        self.n_communities_ = found.n_communities
        self.log_bayes_factor_ = found.log_bayes_factor
        self.model_ = found.model
        self.n_features_in_ = len(found.labels)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags
