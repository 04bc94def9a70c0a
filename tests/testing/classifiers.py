"""LDA rules written apart from ratecheck.dlda: correct ones, and plausible bugs.

Each table maps a name to (method, fit).
"""

import numpy as np


def pool_shards(shards):
    return np.vstack([X for X, _ in shards]), np.concatenate([y for _, y in shards])


def compute_class_means(X, y):
    return np.array([X[y == 0].mean(0), X[y == 1].mean(0)])


def compute_covariance(X, y, means, ddof=0):
    residuals = X - means[y]
    return residuals.T @ residuals / (len(y) - ddof)


def compute_log_odds(shards):
    fraction = pool_shards(shards)[1].mean()
    return np.log(fraction / (1 - fraction))


def get_sizes(shards):
    return [len(y) for _, y in shards]


def fit_centralized(shards, covariance=compute_covariance):
    X, y = pool_shards(shards)
    means = compute_class_means(X, y)
    w = np.linalg.solve(covariance(X, y, means), means[1] - means[0])
    return w, compute_log_odds(shards) - w @ means.mean(0)


def fit_one_shot(shards, covariance=compute_covariance, weights=get_sizes):
    rules = [np.append(*fit_centralized([shard], covariance)) for shard in shards]
    for rule, shard in zip(rules, shards, strict=True):
        rule[-1] += compute_log_odds(shards) - compute_log_odds([shard])
    rule = np.average(rules, axis=0, weights=weights(shards))
    return rule[:-1], rule[-1]


def fit_two_round(shards, covariance=compute_covariance, weights=get_sizes, prior=1):
    means = compute_class_means(*pool_shards(shards))
    inverses = [np.linalg.inv(covariance(X, y, means)) for X, y in shards]
    w = np.average(inverses, axis=0, weights=weights(shards)) @ (means[1] - means[0])
    return w, prior * compute_log_odds(shards) - w @ means.mean(0)


def override_options(fit, **changes):
    return lambda shards: fit(shards, **changes)


def compute_unbiased_covariance(X, y, means):
    return compute_covariance(X, y, means, ddof=2)


def build_ridge_covariance(size):
    return lambda X, y, means: compute_covariance(X, y, means) + size * np.eye(X.shape[1])


def fit_scikit_learn(shards):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    model = LinearDiscriminantAnalysis().fit(*pool_shards(shards))
    return model.coef_, model.intercept_


def fit_normalised(shards):
    w, b = fit_two_round(shards)
    return w / np.linalg.norm(w), b / np.linalg.norm(w)


CORRECT = {
    "centralized": ("centralized", fit_centralized),
    "scikit-learn": ("centralized", fit_scikit_learn),
    "one-shot": ("one-shot", fit_one_shot),
    "one-shot, divisor n - 2": (
        "one-shot",
        override_options(fit_one_shot, covariance=compute_unbiased_covariance),
    ),
    "two-round": ("two-round", fit_two_round),
    "two-round, divisor n - 2": (
        "two-round",
        override_options(fit_two_round, covariance=compute_unbiased_covariance),
    ),
    "two-round, ridge 1e-8": (
        "two-round",
        override_options(fit_two_round, covariance=build_ridge_covariance(1e-8)),
    ),
    "two-round, unit length": ("two-round", fit_normalised),
    "two-round, float32": (
        "two-round",
        lambda shards: fit_two_round([(X.astype("float32"), y) for X, y in shards]),
    ),
}


def fit_uncentred_intercept(shards):
    w, _ = fit_two_round(shards)
    return w, compute_log_odds(shards) - w @ pool_shards(shards)[0].mean(0)


def fit_and_centre_input(shards):
    rule = fit_two_round(shards)
    for X, _ in shards:
        X -= X.mean(0)
    return rule


BUGS = {
    "prior's sign flipped": ("two-round", override_options(fit_two_round, prior=-1)),
    "prior left out": ("two-round", override_options(fit_two_round, prior=0)),
    "covariances averaged in place of inverses": ("two-round", fit_centralized),
    "a shard dropped": ("two-round", lambda shards: fit_two_round(shards[:-1])),
    "a shard dropped before pooling": ("centralized", lambda shards: fit_centralized(shards[1:])),
    "a shard counted twice": ("one-shot", lambda shards: fit_one_shot([*shards, shards[0]])),
    "diagonal alone": (
        "two-round",
        override_options(
            fit_two_round, covariance=lambda *data: np.diag(np.diag(compute_covariance(*data)))
        ),
    ),
    "total covariance": (
        "centralized",
        override_options(fit_centralized, covariance=lambda X, *_: np.cov(X.T)),
    ),
    "scatter not divided": (
        "one-shot",
        override_options(
            fit_one_shot, covariance=lambda X, y, means: len(y) * compute_covariance(X, y, means)
        ),
    ),
    "shards weighted equally": (
        "one-shot",
        override_options(fit_one_shot, weights=lambda shards: None),
    ),
    "centred at local means": (
        "two-round",
        override_options(
            fit_two_round,
            covariance=lambda X, y, _: compute_covariance(X, y, compute_class_means(X, y)),
        ),
    ),
    "one-shot given for two-round": ("two-round", fit_one_shot),
    "a ridge of 0.1": (
        "two-round",
        override_options(fit_two_round, covariance=build_ridge_covariance(0.1)),
    ),
    "intercept at the grand mean": ("two-round", fit_uncentred_intercept),
    "classes swapped": ("one-shot", lambda shards: fit_one_shot([(X, 1 - y) for X, y in shards])),
    "input centred in place": ("two-round", fit_and_centre_input),
}
