import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

import ratecheck
from ratecheck import Plot, Result, Series, Suite, Table
from ratecheck.report._mathml import typeset_latex

HTML = '</p><img src="picture.png" onerror="console.error(1)"><script>console.error(2)</script>'
first, second = Suite("first", HTML), Suite("second", "Another paper")


@first.claim("wrong", expect="refuted", correction="right", effect=HTML, latex=rf"\text{{{HTML}}}")
def return_refuted():
    """<b>Bold</b> & wrong."""
    plot = Plot(HTML, "$x", HTML, [Series(HTML, [1, 2], [3, float("nan")])])
    result = Result("refuted", HTML, steps=[HTML], witness={HTML: HTML})
    return result.showing(plot, Table(HTML, [HTML], [[HTML], [0.5]]))


@first.claim("right", place=HTML, given=HTML, latex=r"\href{picture.png}{x} \le \frac{1}{2}")
def return_proved():
    return Result("proved", "by algebra")


@second.claim("sampled", latex=r"\frac{")
def return_supported():
    return Result("supported", "by simulation")


@pytest.fixture(scope="module")
def results():
    return ratecheck.verify(return_refuted, return_proved, return_supported, jobs=1)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_page_renders_and_filters_in_browser(results, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(ratecheck.report.render_report_page(results), encoding="utf-8")
    requests, errors = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 375, "height": 700})
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", errors.append)
        page.on("pageerror", errors.append)
        page.goto(path.as_uri())

        def get_visible_claims():
            return [
                card.get_attribute("id") for card in page.locator("#claims article:visible").all()
            ]

        assert get_visible_claims() == ["first.wrong", "first.right", "second.sampled"]
        assert "<b>Bold</b> & wrong." in page.inner_text("body")
        assert HTML in page.inner_text("[id='first.wrong']")
        assert page.locator("img").count() == page.locator("script").count() == 1
        assert page.evaluate("document.querySelector('img').naturalWidth") > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.select_option("[name=paper]", "first")
        assert get_visible_claims() == ["first.wrong", "first.right"]
        page.select_option("[name=verdict]", "refuted")
        assert get_visible_claims() == ["first.wrong"]
        page.click("[id='first.wrong'] a[href='#first.right']")
        page.fill("[name=words]", "SIMULATION")
        assert get_visible_claims() == ["second.sampled"]
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert errors == []


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_formulas_of_papers_have_no_scroll_bars():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), ignore_default_args=["--hide-scrollbars"]
        )
        page = browser.new_page(viewport={"width": 1200, "height": 700})
        page.set_content("".join(claim._repr_html_() for claim in ratecheck.claims.load()))
        scroll_bar_sizes = page.locator(".formula").evaluate_all(
            "all => all.map(e => e.offsetWidth - e.clientWidth + e.offsetHeight - e.clientHeight)"
        )
    assert set(scroll_bar_sizes) == {0}


def test_notebook_views_escape_their_text(results):
    for shown in [return_refuted, results, results["first.wrong"], results["first.wrong"].result]:
        view = shown._repr_html_()
        assert "&lt;" in view
        assert "<script" not in view


@given(
    st.lists(st.sampled_from([r"\text{", r"\href{", r"\style{", "}", "{", '"', "&lt;", "x^", HTML]))
)
def test_latex_cannot_inject_html(pieces):
    markup = typeset_latex("".join(pieces))
    assert not any(sign in markup for sign in ["<img", "<script", 'href="', 'style="'])


def test_formula_is_typeset():
    assert "<mfrac>" in typeset_latex(r"\frac{\alpha}{2} < 1")
    assert "<mi>α</mi>" in typeset_latex(r"\alpha")
