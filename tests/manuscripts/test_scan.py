# ruff: noqa: E501
import json
import shutil
from fractions import Fraction

import pytest
from playwright.sync_api import sync_playwright

import ratecheck
from benchmarks import scanning

LEMMA = r"""\begin{lemma} For all $x > 0$,
\begin{align} \log(1 + x) &\le x \\
  &\le x^2. \end{align} \end{lemma}
"""


def get_verdicts(scan):
    return [step.verdict for step in scan.steps]


def test_command_reports_file_line_and_witness(cli, tmp_path):
    path = tmp_path / "paper.tex"
    path.write_text(LEMMA)
    done = cli("scan", path)
    assert done.code == 1
    assert f"{path}:3: refuted: x <= x^2\n  given x in (0, oo)" in done.out
    proved, refuted = json.loads(cli("scan", path, "--json").out)["steps"]
    assert (proved["line"], proved["verdict"]) == (2, "proved")
    assert 0 < Fraction(refuted["witness"]["x"]) < 1
    path.write_text(LEMMA.replace("x^2", "2x"))
    assert cli("scan", path).code == 0
    assert cli("scan", path, "--html", path).code == cli("scan", tmp_path / "absent.tex").code == 2


def test_second_scan_checks_only_the_changed_step(scan_text, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    first = scan_text(LEMMA)
    second = scan_text("\n" + LEMMA.replace("x^2", "3x"))
    assert (first.cached_count, second.cached_count) == (0, 1)
    assert get_verdicts(second) == ["proved", "proved"]
    assert second.steps[0].line == 3
    assert second.steps[0].certificate == first.steps[0].certificate is not None
    assert scan_text(LEMMA, time_limit=6).cached_count == 0
    for entry in (tmp_path / "cache").rglob("*.json"):
        entry.write_text("{")
    assert get_verdicts(scan_text(LEMMA)) == ["proved", "refuted"]


def test_missing_range_is_named(scan_text):
    (step,) = scan_text(r"Let $x > 0$. Then \[ x y \le x^2 y. \]").steps
    assert (step.verdict, step.reason) == ("skipped", "a variable has no stated range: y")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("% ratecheck: x in (0, oo)\nThus \\[ x \\le x^2. \\]", "refuted"),
        ("Thus \\[ x \\le x^2. \\] % ratecheck: $x > 0$\nNext.", "refuted"),
        ("Thus \\[ x \\le x^2 % ratecheck: x >= 1\n\\]", "proved"),
        ("% ratecheck: x > 0\n\\begin{document}\\section{A} \\[ x \\le x^2 \\]", "refuted"),
        ("% ratecheck: x > 0; let g(t) = t^2\n\\[ x \\le g(x) \\]", "refuted"),
        ("For large $x > 0$, % ratecheck: where x >= 1\n\\[ x \\le x^2 \\]", "proved"),
        ("For $x > 0$, % ratecheck: skip\n\\[ x \\le x^2 \\]", "skipped"),
        ("For $x > 0$, % ratecheck: x in (1,\n\\[ x \\le x^2 \\]", "skipped"),
    ],
)
def test_comment_supplies_hypotheses(scan_text, text, expected):
    assert get_verdicts(scan_text(text)) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        r"For $n \ge 1$, \[ \sin(\pi n) \le 0 \cdot n. \]",
        r"Let $p \in (0,1)$ and $W \sim \mathrm{Geom}(p)$. Then \[ \mathbb{E} W = (1-p)/p. \]",
        r"Let $X \sim N(0,1)$ and $Y \sim N(0,1)$. Then \[ \mathbb{E}[XY] \ge 1/2. \]",
        r"Let $f(x) = x$ for $x \ge 0$ and $f(x) = 0$ for $x < 0$. For $t > 0$, \[ f(t) \ge t/2. \]",
        r"Let $m = np$, $n \ge 1$, $p > 0$. \section{A} For $m > 0, n \ge 1, p > 0$, \[ 2m \ge m + np. \]",
        r"Let $A \in \mathbb{R}^{n \times n}$ be a projection. Then \[ A^2 = A. \]",
        r"Clearly \[ \log 2 = 0.693. \]",
        r"For $y > 0$, let $x = y$. \section{A} Thus \[ x^2 \ge x. \]",
        r"Taking $t = 2y$ ends this. \section{A} For $y > 0$, \[ t \le y^2 + y. \]",
        r"We ran $n = 3$ trials. \section{Theory} Clearly \[ n^2 \le 2^n. \]",
        r"For $p \in [0, 1]$, \[ p \log p \le 0. \]",
    ],
)
def test_convention_is_not_an_error(scan_text, text):
    assert "refuted" not in get_verdicts(scan_text(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"For $x > 0$, \[ x^2/2x < x. \]", ["proved"]),
        (r"For $x > 0$, \[ x^2/2x < 0. \]", ["refuted"]),
        (r"Let $g(t) = t^3$. For $x > 0$, \[ g'(x) = 3x^2 \] \[ \le 3x. \]", ["proved", "refuted"]),
        (r"Write $\mathrm{sq}(t) = t^2$. For $x > 0$, \[ x \le \mathrm{sq}(x). \]", ["refuted"]),
        (r"Let $a_n = 2n$. For $n \ge 1$, \[ a_{n+1} - a_n \le 1. \]", ["refuted"]),
        (r"Let $X \sim N(0,1)$. Then \[ E_X\{X^2\} = 2. \]", ["refuted"]),
        (
            r"\begin{lemma} Let $x > 0$. Then \begin{itemize} \item if $x \ge 1$, $x \le x^2$;"
            r"\item \[ x \le x^2. \] \end{itemize} \end{lemma}",
            ["proved", "refuted"],
        ),
    ],
)
def test_printed_notation_is_resolved(scan_text, text, expected):
    verdicts = get_verdicts(scan_text(text))
    assert [verdict.replace("supported", "proved") for verdict in verdicts] == expected


def test_only_injected_errors_are_refuted():
    path = scanning.DIRECTORY / "numerical_analysis.tex"
    false, true, refuted, passed = scanning.score_manuscript(path, jobs=1)
    assert refuted == false
    assert len(true & passed) >= 0.8 * len(true)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_page_lists_refuted_steps_first_and_escapes_markup(scan_text):
    markup = '<img src="a.png" onerror="console.error(1)"><script>console.error(2)</script>'
    text = (
        rf"{LEMMA} \input{{{markup}}} \[ f(\text{{{markup}}}) + \href{{a}}{{b}} < {'x+' * 60}1 \]"
    )
    scan = scan_text(f"% ratecheck: x > 0\n{text}", "<b>.tex")
    messages = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 375, "height": 700})
        page.on("console", messages.append)
        page.set_content(ratecheck.report.render_scan_page(scan))
        assert page.locator(".badge").all_inner_texts() == ["refuted", "proved", "skipped"]
        assert page.locator("img, script, h1 b, article a").count() == 0
        assert page.locator("math").count() >= 2
        assert markup in page.inner_text("body")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert messages == []
