"""Views of results: terminal, HTML and figures."""

lazy from ratecheck.report._findings import FindingGroup, group_findings
lazy from ratecheck.report._html import render_notebook_html, render_report_page
lazy from ratecheck.report._scan_page import render_scan_page
lazy from ratecheck.report._terminal import format_claim, format_claim_list, print_results

__all__ = [
    "FindingGroup",
    "format_claim",
    "format_claim_list",
    "group_findings",
    "print_results",
    "render_notebook_html",
    "render_report_page",
    "render_scan_page",
]
