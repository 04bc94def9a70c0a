"""Results as one self-contained page, and as fragments for a notebook."""

import base64
import functools
from io import BytesIO
from typing import Any

import jinja2

from ratecheck import explore
from ratecheck.claims import CheckedClaim, Plot, Result, Results, Statement, Verdict
from ratecheck.errors import InputError
from ratecheck.report._findings import group_findings
from ratecheck.report._mathml import typeset_latex
from ratecheck.report._terminal import format_headline
from ratecheck.report._theorems import build_theorem_rows, get_suite_name

_MEANINGS = {
    Verdict.PROVED: "The checker accepted a certificate for the whole stated domain.",
    Verdict.SUPPORTED: "No violation was found. The claim says what was tried and ruled out.",
    Verdict.REFUTED: "There is an exact witness, a proved asymptotic, or a test on fresh data.",
    Verdict.INCONCLUSIVE: "The budget ran out. This is not a pass.",
    Verdict.ERROR: "The check itself failed. This is not a pass.",
}


def render_report_page(results: Results) -> str:
    """The report: the theorems, the findings, every claim, then the tables and figures."""
    refuted = [c.claim for c in results.claims if c.result.verdict == Verdict.REFUTED]
    return (
        load_templates()
        .get_template("page.html")
        .render(
            results=results,
            papers={
                get_suite_name(checked): checked.claim.source.paper for checked in results.claims
            },
            by_id={checked.claim.id: checked for checked in results.claims},
            theorems=build_theorem_rows(results.claims),
            findings=group_findings(refuted),
            meanings=_MEANINGS,
        )
    )


def render_notebook_html(shown: Statement | Result | CheckedClaim | Results) -> str:
    """What Jupyter displays for a claim, a result or a whole run."""
    parts: dict[str, Any] = {"claim": None, "result": None, "results": None}
    if isinstance(shown, CheckedClaim):
        parts |= {"claim": shown.claim, "result": shown.result}
    elif isinstance(shown, Statement):
        parts["claim"] = shown
    else:
        parts["result" if isinstance(shown, Result) else "results"] = shown
    return load_templates().get_template("notebook.html").render(parts)


@functools.cache
def load_templates() -> jinja2.Environment:
    """The templates of every page, with escaping on."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ratecheck.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        typeset=typeset_latex, image=_render_image, suite=get_suite_name, headline=format_headline
    )
    return environment


def _render_image(plot: Plot) -> str:
    """The plot as a data address. Inside an image element, an SVG can neither run nor fetch."""
    import matplotlib

    svg = BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "ratecheck"}):
        try:
            figure = explore.draw(plot).get_figure(root=True)
            assert figure is not None
            figure.savefig(svg, format="svg", metadata={"Date": None})
        except (ValueError, IndexError, OverflowError) as error:
            raise InputError(f"cannot draw the plot {plot.title!r}: {error}") from error
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
