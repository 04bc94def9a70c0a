"""A scan as one self-contained page."""

import os
from pathlib import Path

from ratecheck.manuscripts import VERDICTS, Scan
from ratecheck.report._html import load_templates


def render_scan_page(scan: Scan) -> str:
    """Each step typeset beside its verdict, witness and proof, with the refuted ones first."""
    groups = {verdict: steps for verdict in VERDICTS if (steps := scan.select_steps(verdict))}
    template = load_templates().get_template("scan.html")
    return template.render(scan=scan, groups=groups, directory=f"{Path(scan.path).parent}{os.sep}")
