import ratecheck
from ratecheck import Result, Results, Suite
from ratecheck.claims import CheckedClaim
from ratecheck.report._theorems import build_theorem_rows


def build_claim(id, place, verdict, **details):
    claim = Suite("paper").claim(id, place=place, **details)(lambda: None)
    return CheckedClaim(claim, Result(verdict, f"summary of {id}"), 1e-6, None)


def build_claims():
    return [
        build_claim("a", "Lemmas 10 and 2", "proved"),
        build_claim("b", "Lemma 2(1)", "inconclusive"),
        build_claim("c", "Theorem 1.2", "supported", origin="reconstructed"),
        build_claim("d", "proof of Theorem 1.2", "refuted", correction="x"),
        build_claim("e", "proof of Theorem 1.2", "refuted", correction="x"),
        build_claim("f", "Theorem 1.2", "refuted", origin="extension"),
        build_claim("g", "proof of Corollary S1", "proved"),
        build_claim("lemma10.step", "(4.2)", "refuted", origin="assumed"),
    ]


def test_verdict_is_weakest_among_claims_about_statement_itself():
    rows = build_theorem_rows(build_claims())
    assert [(row.name, row.decisive and row.decisive.result.verdict) for row in rows] == [
        ("Theorem 1.2", "supported"),
        ("Corollary S1", None),
        ("Lemma 2", "inconclusive"),
        ("Lemma 10", "proved"),
    ]


def test_rows_count_distinct_errors_in_proof():
    counts = {
        row.name: {group.title: len(group.errors) for group in row.findings}
        for row in build_theorem_rows(build_claims())
    }
    assert counts["Theorem 1.2"] == {"False as printed": 1, "Refuted, but not in the paper": 1}
    assert counts["Lemma 10"] == {"Gaps in proofs": 1}
    assert counts["Lemma 2"] == {}


def test_page_orders_table_before_gaps_and_other_findings():
    page = ratecheck.report.render_report_page(Results(build_claims(), 0, 1e-6, "quick", {}))
    markers = ['<table id="theorems"', "Gaps in proofs</h2>", "False as printed</h2>"]
    assert sorted(markers, key=page.index) == markers
    assert page.index("<table") == page.index(markers[0])
