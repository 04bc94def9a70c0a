"""Every claim about the two papers gets the verdict that it expects."""

import pytest

import ratecheck

CLAIMS = {claim.id: claim for claim in ratecheck.claims.load()}


def test_each_claim_gets_its_expected_verdict(tmp_path, cli):
    outputs = "--out", tmp_path / "r.json", "--html", tmp_path / "r.html"
    done = cli("verify", "--effort", "quick", *outputs)
    assert done.code == 0, done.out
    results = ratecheck.Results.read(tmp_path / "r.json")
    assert [c.claim.id for c in results.claims] == list(CLAIMS)


@pytest.mark.parametrize("prefix", ["sbm.lemma1.", "sbm.table-s2.", "dlda.theorem2."])
def test_search_finds_and_stores_proofs(prefix, tmp_path, cli):
    """`make certificates` does this for all claims."""
    done = cli("verify", "-k", prefix, "--effort", "quick", "--search", "--certificates", tmp_path)
    assert done.code == 0, done.out
    proved = {id for id, x in CLAIMS.items() if id.startswith(prefix) and x.expected == "proved"}
    assert set() < proved <= {path.stem for path in tmp_path.iterdir()}


def test_each_proved_claim_ships_a_valid_certificate(cli):
    """If this fails, run `make certificates`."""
    paths = {claim.stored_certificate for claim in CLAIMS.values() if claim.expected == "proved"}
    [directory] = {path.parent for path in paths}
    assert paths <= set(directory.iterdir()) <= {x.stored_certificate for x in CLAIMS.values()}
    rechecked = cli("recheck", directory)
    assert rechecked.code == 0, rechecked.out


@pytest.mark.parametrize("claim", CLAIMS.values(), ids=CLAIMS)
def test_claim_has_statement_source_and_correction_if_false(claim):
    assert claim.statement
    assert claim.source.place
    assert "<math" in ratecheck.report.render_notebook_html(claim)
    if claim.expected == "refuted":
        assert CLAIMS[claim.correction].expected != "refuted"
        assert claim.effect


def test_findings_count_distinct_errors_and_list_proof_gaps_first():
    groups = ratecheck.report.group_findings(c for c in CLAIMS.values() if c.expected == "refuted")
    assert [claim.id for [claim] in groups[0].errors] == ["sbm.lemma7.accuracy"]
    assert {group.title: len(group.errors) for group in groups} == {
        "Gaps in proofs": 1,
        "False as printed": 12,
        "False on our reading": 1,
        "Possible transcription errors": 4,
    }
