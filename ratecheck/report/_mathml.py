"""Typeset LaTeX as MathML, which browsers draw with no script, font file or network."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

# The converter passes on text, links and styles as they were typed, so only these get through.
_TAG = re.compile(
    r"m(ath|i|n|o|row|text|space|frac|sqrt|root|style|padded|phantom|table|t[rd]|su[bp]|subsup|over|under|underover)"
)
_ATTRIBUTES = frozenset(
    [
        "accent",
        "columnalign",
        "columnspacing",
        "display",
        "displaystyle",
        "fence",
        "form",
        "linethickness",
        "lspace",
        "mathvariant",
        "maxsize",
        "minsize",
        "movablelimits",
        "rspace",
        "scriptlevel",
        "stretchy",
        "width",
    ]
)


def typeset_latex(latex: str) -> Markup:
    """MathML for `latex`, or the source as text when it cannot be typeset."""
    try:
        return _serialize_element(convert_to_element(latex.strip().strip("$"), display="block"))
    except Exception:  # The converter's errors share no base class.
        return Markup("<code>{}</code>").format(latex)


def _serialize_element(element: Element) -> Markup:
    tag = element.tag if _TAG.fullmatch(element.tag) else "mrow"
    attributes = Markup().join(
        Markup(' {}="{}"').format(name, value)
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES
    )
    content = Markup().join([html.unescape(element.text or ""), *map(_serialize_element, element)])
    return Markup("<{0}{1}>{2}</{0}>").format(tag, attributes, content)
