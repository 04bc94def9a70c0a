"""The terms of the one-shot rule's margin and variance, in Section S4."""

from proofs_checks.dlda_notation.symbols import (
    Sigma,
    Theta_l,
    Theta_tilde,
    hat_1l,
    hat_al,
    hat_dl,
    mu_1,
    mu_2,
    mu_d,
)
from ratecheck.prove import average

margin = average((hat_al - mu_2).T * Theta_l * hat_dl)
gap = average(Theta_l) - Theta_tilde

Delta_1 = mu_d.T * gap * mu_d
Delta_4 = mu_d.T * gap * Sigma * Theta_tilde * mu_d
Delta_5 = mu_d.T * gap * Sigma * gap * mu_d
Delta_7 = mu_d.T * average(Theta_l * (hat_1l - mu_1))
Delta_8 = average(Theta_l * (hat_dl + mu_d)).T * Sigma * average(Theta_l * (hat_dl - mu_d))
