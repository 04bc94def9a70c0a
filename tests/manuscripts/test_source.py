"""Files, macros and displays: which steps a manuscript has, and on which lines."""
# ruff: noqa: E501

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck import InputError
from ratecheck.manuscripts import _macros
from ratecheck.manuscripts._scan import plan_steps


@pytest.fixture
def read_steps(tmp_path):
    def read_source(text, name="paper.tex"):
        (tmp_path / name).write_bytes(text.encode())
        plans, _, _ = plan_steps(tmp_path / name)
        return [(plan.step.line, plan.step.latex.replace(" ", "")) for plan in plans]

    return read_source


@pytest.mark.parametrize(
    ("definition", "call", "expected"),
    [
        (r"\newcommand{\sq}[1]{#1^2}", r"\sq{a}", "a^2"),
        (r"\newcommand*\sq[1]{#1^2}", r"\sq a", "a^2"),
        (r"\newcommand{\pw}[2][2]{#2^#1}", r"\pw{a}+\pw[3]{b}", "a^2+b^3"),
        (r"\def\p(#1,#2){#1+#2}\def\q#1;{(#1)}", r"\q a+b;", "(a+b)"),
        (r"\def\a{x}\let\b\a\def\a{y}", r"\a+\b", "y+x"),
        (r"\let\old\phi\let\phi\varphi\let\varphi\old", r"\phi+\varphi", r"\varphi+\phi"),
        (r"\def\a{x}\providecommand{\a}{y}", r"\a", "x"),
        (r"\def\outer#1{\def\inner##1{#1+##1}}\outer{a}", r"\inner{b}", "a+b"),
        (r"\DeclareMathOperator*{\tr}{tr}", r"\tr A", r"\operatorname{tr}A"),
        (
            r"\DeclarePairedDelimiter\abs{|}{|}",
            r"\abs*{a}\abs[\big]{b}",
            r"\left|a\right|\left|b\right|",
        ),
        (r"\NewDocumentCommand{\f}{m m}{#1/#2}", r"\f{a}{b}", "a/b"),
        ("", r"\underbrace{a}_{\le 1}+\textcolor{red}{b}", "a+b"),
    ],
)
def test_macro_is_expanded(read_steps, definition, call, expected):
    assert read_steps(rf"{definition} \[ {call} < 1 \]") == [(1, f"{expected}<1")]


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        ("a &= b \\\\\n&\\leq c", [(2, "a=b"), (3, r"b\lec")]),
        ("a &= b \\\\\n&\\quad + c \\\\\n&< d", [(2, "a=b+c"), (4, "b+c<d")]),
        ("a &= b \\\\\n-c &= d", [(2, "a=b"), (3, "-c=d")]),
        ("& a \\\\[2pt]\n&> b", [(3, "a>b")]),
        ("2a &< b && \\text{by (3)} \\\\\n&< c", [(2, "2a<b"), (3, "b<c")]),
        ("2a &< b, & 2c &< d.", [(2, "2a<b"), (2, "2c<d")]),
        ("2a \\stackrel{(i)}{=}\n b \\label{e} \\nonumber", [(2, "2a=b")]),
        ("P(a < b) < 1 % = 2\n", [(2, "P(a<b)<1")]),
        ("2a < b, \\qquad 0 < a, b < 1", [(2, "2a<b")]),
    ],
)
def test_display_is_split_at_relation_signs(read_steps, display, expected):
    assert read_steps(f"\\begin{{align*}}\n{display}\n\\end{{align*}}") == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_markdown_line_numbers_are_preserved_across_code_and_dollar_amounts(read_steps, newline):
    text = "\ufeff# A\n\n5% of $5 or $6\n```\n$$1 > 2$$\n```\n<!-- $$1 > 3$$\n-->\n> $$\n> 1 ≤ 2\n> $$\n"
    assert read_steps(text.replace("\n", newline), "notes.md") == [(10, r"1\le2")]


def test_input_is_followed_only_within_the_directory(tmp_path):
    (tmp_path / "paper/parts").mkdir(parents=True)
    (tmp_path / "outside.tex").write_text(r"\[ 1 > 2 \]")
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "outside.tex")
    (tmp_path / "paper/local.sty").write_text(r"\def\two{2}")
    (tmp_path / "paper/parts/a.tex").write_text("\n\\[ 1 < \\two \\]")
    text = rf"\usepackage{{amsmath,local}}\input{{../outside}}\input{{{tmp_path}/outside}}"
    (tmp_path / "paper/main.tex").write_text(text + r"\input{link}\include{parts/a}")
    plans, _, warnings = plan_steps(tmp_path / "paper/main.tex")
    steps = [(Path(plan.step.file).name, plan.step.line, plan.step.latex) for plan in plans]
    assert steps == [("a.tex", 2, "1 < 2")]
    assert len(warnings) == 3


@pytest.mark.parametrize(
    "text", [r"\def\a{\a}\a", r"\def\a{\a\a}\a", r"\def\a#1{\a{#1#1}}\a x", r"\input{paper}"]
)
def test_unbounded_macro_expansion_is_rejected(read_steps, text, monkeypatch):
    monkeypatch.setattr(_macros, "MAX_TOKENS", 20_000)
    with pytest.raises(InputError, match=r"paper\.tex:1: expanding .* exceeds the limit"):
        read_steps(text)


def test_file_without_formulas_is_rejected(read_steps):
    with pytest.raises(InputError, match="no formula"):
        read_steps("Only words.")


FRAGMENTS = r"""
\def \newcommand \let \a \b \DeclareMathOperator \DeclarePairedDelimiter \newenvironment \input
\newtheorem \iffalse \fi # #1 #2 [ ] [1] { } { } $ $$ \[ \] \( \) \begin \end \begin{align} \end{align}
\begin{lemma} \end{lemma} \begin{proof} \end{proof} \begin{aligned} \section \item \label{a} \ref{a} \\ &
\text{if} \stackrel \underbrace \footnote \quad \forall \dots \in \sim \le = := < , . ( ) _ ^ ' x x_1 n 1 0
f(x) \mathbb{R} N(0,1) $x>0$ $x$ \[x<2x\] Let for all where and be positive such that assume Proof. %
%ratecheck: @ λ ` ``` <!-- -->
"""


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from([*FRAGMENTS.split(), " ", "\n", "\n\n"]), max_size=40),
    st.sampled_from(["", " "]),
    st.sampled_from(["fuzz.tex", "fuzz.md"]),
)
def test_any_text_gives_steps_or_an_input_error(tmp_path_factory, fragments, separator, name):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(text := separator.join(fragments), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch, suppress(InputError):
        patch.setattr(_macros, "MAX_TOKENS", 20_000)
        assert all(1 <= plan.step.line <= text.count("\n") + 1 for plan in plan_steps(path)[0])
