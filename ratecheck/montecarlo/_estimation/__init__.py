"""Estimates with intervals: a convergence rate, a rare probability and a threshold."""
