"""A manuscript's steps, definitions and hypotheses, and the verdict on each step."""

lazy from ratecheck.manuscripts._results import VERDICTS, Scan, Step
lazy from ratecheck.manuscripts._scan import scan

__all__ = ["VERDICTS", "Scan", "Step", "scan"]
