"""The terms of the two-round rule's margin and variance, in Section S3."""

from proofs_checks.dlda_notation.symbols import (
    Sigma,
    Theta_bar,
    Theta_tilde,
    hat_a,
    hat_d,
    mu_2,
    mu_a,
    mu_d,
)

margin = (hat_a - mu_2).T * Theta_bar * hat_d
gap = Theta_bar - Theta_tilde

Delta_1 = mu_d.T * gap * mu_d
Delta_2 = mu_d.T * Theta_bar * (hat_d - mu_d)
Delta_3 = (hat_a - mu_a).T * Theta_bar * mu_d
Delta_4 = mu_d.T * gap * Sigma * Theta_tilde * mu_d
Delta_5 = mu_d.T * gap * Sigma * gap * mu_d
Delta_6 = (hat_d + mu_d).T * Theta_bar * Sigma * Theta_bar * (hat_d - mu_d)
