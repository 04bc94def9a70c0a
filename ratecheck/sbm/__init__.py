"""Community extraction in stochastic block models (Yuan, Liu, Li and Ma, 2025)."""

lazy from ratecheck.sbm import stable, strategies
lazy from ratecheck.sbm._adjacency import MAX_NODES, adjacency_from_edges, as_adjacency, merge_arcs
lazy from ratecheck.sbm._binomial import (
    log_binomial_at_least,
    log_binomial_at_most,
    log_binomial_pmf,
)
lazy from ratecheck.sbm._cbic import Selection, block_densities, cbic
lazy from ratecheck.sbm._eigen import compute_leading_eigenpairs
lazy from ratecheck.sbm._estimator import CommunityExtractor
lazy from ratecheck.sbm._exponents import ExponentSetting, conditions_met, exponent_setting
lazy from ratecheck.sbm._extract import Extraction, extract
lazy from ratecheck.sbm._initialisers import initialise
lazy from ratecheck.sbm._kmeans import kmeans
lazy from ratecheck.sbm._losses import clustering_loss, extraction_loss, nmi
lazy from ratecheck.sbm._oracles import (
    log_bayes_error,
    log_known_error,
    log_sharp_error,
    log_testing_error,
)
lazy from ratecheck.sbm._race import Refinement, race
lazy from ratecheck.sbm._racen import racen
lazy from ratecheck.sbm._risk import Risk, racen_risk
lazy from ratecheck.sbm._sample import sample
lazy from ratecheck.sbm._theory import (
    Spectrum,
    chernoff_divergence,
    chernoff_information,
    log_error_bound,
    spectrum,
    t_star,
)

__all__ = [
    "MAX_NODES",
    "CommunityExtractor",
    "ExponentSetting",
    "Extraction",
    "Refinement",
    "Risk",
    "Selection",
    "Spectrum",
    "adjacency_from_edges",
    "as_adjacency",
    "block_densities",
    "cbic",
    "chernoff_divergence",
    "chernoff_information",
    "clustering_loss",
    "compute_leading_eigenpairs",
    "conditions_met",
    "exponent_setting",
    "extract",
    "extraction_loss",
    "initialise",
    "kmeans",
    "log_bayes_error",
    "log_binomial_at_least",
    "log_binomial_at_most",
    "log_binomial_pmf",
    "log_error_bound",
    "log_known_error",
    "log_sharp_error",
    "log_testing_error",
    "merge_arcs",
    "nmi",
    "race",
    "racen",
    "racen_risk",
    "sample",
    "spectrum",
    "stable",
    "strategies",
    "t_star",
]
