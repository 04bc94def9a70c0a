"""What LaTeX commands denote."""

from ratecheck.expressions import FUNCTIONS

SIGN_COMMANDS = {
    **dict.fromkeys(["le", "leq", "leqslant", "leqq"], "<="),
    **dict.fromkeys(["ge", "geq", "geqslant", "geqq"], ">="),
    **dict.fromkeys(["ne", "neq"], "!="),
    **dict.fromkeys(["cdot", "times", "ast", "star"], "*"),
    **dict.fromkeys(["to", "rightarrow", "longrightarrow"], "->"),
    **dict.fromkeys(["ldots", "dots", "cdots", "dotsc", "dotsb"], ".."),
    **dict.fromkeys(["top", "intercal"], "⊤"),
    **dict.fromkeys(["|", "Vert", "parallel"], "‖"),
    **dict.fromkeys(["preceq", "preccurlyeq"], "⪯"),
    **dict.fromkeys(["succeq", "succcurlyeq"], "⪰"),
    **dict.fromkeys(["downarrow", "searrow"], "↓"),
    **dict.fromkeys(["uparrow", "nearrow"], "↑"),
    "lt": "<", "gt": ">", "prec": "≺", "succ": "≻", "lesssim": "≲", "gtrsim": "≳", "asymp": "≍",
    "sim": "~", "in": "in", "infty": "oo", "forall": "forall", "ll": "≪", "gg": "≫", "div": "/",
    "lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉", "langle": "⟨", "rangle": "⟩",
    "vert": "|", "lbrace": r"\{", "rbrace": r"\}", "lbrack": "[", "rbrack": "]", "colon": ":",
    "wedge": "∧", "vee": "∨", "land": "and", "lor": "or", "partial": "∂", "prime": "'",
}  # fmt: skip
OPERATOR_COMMANDS = {
    **{name: name for name in [*FUNCTIONS, "sum", "sup", "inf", "det"] if name.islower()},
    **dict.fromkeys(["frac", "tfrac", "dfrac", "cfrac", "nicefrac"], "frac"),
    **dict.fromkeys(["binom", "tbinom", "dbinom"], "binom"),
    "ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "prod": "product",
    "int": "integral", "lim": "limit", "Pr": "P", "tr": "trace", "Tr": "trace", "Var": "Var",
    "Cov": "Cov",
}  # fmt: skip
BLACKBOARD_OPERATORS = {"E": "E", "P": "P", "V": "Var"}
BLACKBOARD_SETS = {"R": "ℝ", "Z": "ℤ", "N": "ℕ", "S": "𝕊"}
ACCENTS = {
    **{name: name for name in ["hat", "tilde", "bar", "check", "dot", "ddot", "underline"]},
    "widehat": "hat", "widetilde": "tilde", "overline": "bar",
    "mathcal": "cal", "cal": "cal", "mathscr": "scr", "mathfrak": "frak",
}  # fmt: skip
"""The suffix that each command adds to a name."""
BOLD_FONTS = frozenset({"mathbf", "boldsymbol", "bm", "pmb", "bf", "vec", "textbf"})
WORD_FONTS = frozenset(
    {"mathrm", "mathit", "mathsf", "mathtt", "operatorname", "mathop", "rm", "it", "sf"}
    | {"text", "textrm", "textit", "textup", "textnormal", "textsf", "mbox", "hbox"}
)
INVISIBLE_COMMANDS = frozenset(
    {*",;:! \n\t>()[]", "displaystyle", "textstyle", "scriptstyle", "limits", "nolimits"}
    | {"nonumber", "notag", "thinspace", "enspace", "allowbreak", "qedhere", "mathstrut"}
)
METADATA_COMMANDS = frozenset({"label", "tag", "hspace", "phantom", "vphantom", "hphantom"})
"""Commands that are ignored with their argument."""
DISPLAY_ENVIRONMENTS = frozenset(
    {"equation", "align", "aligned", "split", "gather", "multline", "displaymath", "eqnarray"}
)
