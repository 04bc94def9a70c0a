"""The English of hypotheses, as patterns over an encoded sentence.

In an encoded sentence, words are in lower case and single spaces separate them. A capital letter
with an index stands for something else: S a list of symbols, R an inline relation, D a displayed
one, M any other formula, C a reference, B a bound stated in words, and L a distribution.
"""

import re


def compile_phrase(pattern: str) -> re.Pattern[str]:
    """A pattern that matches whole words of an encoded sentence."""
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


TERM = r"(?:[SM]\d+|\d+(?:[./]\d+)?|zero|one half|one|two|three|four)"
NUMBER_WORDS = {"zero": "0", "one half": "1/2", "one": "1", "two": "2", "three": "3", "four": "4"}
BOUNDS = [
    (compile_phrase(pattern), signs)
    for pattern, signs in [
        (rf"(?:strictly )?between ({TERM}) and ({TERM})", [">", "<"]),
        (
            r"(?:at least|not? (?:less|smaller) than"
            rf"|(?:greater|larger) than or equal to) ({TERM})",
            [r"\ge"],
        ),
        (
            r"(?:at most|not? (?:more|greater|larger) than|not exceeding"
            rf"|(?:less|smaller) than or equal to) ({TERM})",
            [r"\le"],
        ),
        (rf"(?:strictly )?(?:greater|larger|bigger) than ({TERM})", [">"]),
        (rf"(?:strictly )?(?:less|smaller) than ({TERM})", ["<"]),
        (r"(?:strictly )?positive(?! (?:semi|definite|probab))()", [">"]),
        (r"non-?negative(?! definite)()", [r"\ge"]),
        (r"(?:strictly )?negative(?! (?:semi|definite))()", ["<"]),
        (r"non-?positive()", [r"\le"]),
        (r"non-?zero()", [r"\ne"]),
    ]
]

_NOUN = r"(?: (?:distributed|distribution|law|random|variables?))*"
_WITH = rf"{_NOUN} (?:with|of)"
DISTRIBUTIONS = [
    (compile_phrase(pattern), distribution)
    for pattern, distribution in [
        (r"standard (?:normal|gaussian)s?", "N(0, 1)"),
        (r"rademacher|(?:uniform |symmetric )?random signs?", r"\mathrm{Rademacher}()"),
        (rf"(?:normal(?:ly)?|gaussian){_WITH} mean ({TERM}) and variance ({TERM})", "N(#, #)"),
        (
            rf"poisson{_WITH} (?:mean|parameter|rate|intensity) ({TERM}|R\d+)",
            r"\mathrm{Poisson}(#)",
        ),
        (
            rf"bernoulli{_WITH} (?:mean|parameter|success probability) ({TERM}|R\d+)",
            r"\mathrm{Bernoulli}(#)",
        ),
        (
            rf"binomial(?:ly)?{_WITH} parameters ({TERM}|R\d+) and ({TERM}|R\d+)",
            r"\mathrm{Binomial}(#, #)",
        ),
        (rf"exponential(?:ly)?{_WITH} rate ({TERM}|R\d+)", r"\mathrm{Exponential}(#)"),
        (rf"chi-squared?{_WITH} ({TERM}|R\d+) degrees of freedom", r"\mathrm{ChiSquared}(#)"),
        (rf"uniform(?:ly)?{_NOUN} (?:on|over|in) (M\d+)", r"\mathrm{Uniform}#"),
        (r"bernoulli (?:\( )?([SM]\d+)(?: \))?", r"\mathrm{Bernoulli}(#)"),
        (r"poisson (?:\( )?([SM]\d+)(?: \))?", r"\mathrm{Poisson}(#)"),
    ]
]
DISTRIBUTION_FORMULA = re.compile(
    r"(?:\\[a-z]+\W*)*(?:N|Normal|Bin\w*|Ber\w*|Poi\w*|Exp\w*|Unif\w*|Geo\w*|Gamma|Beta|Lap\w*"
    r"|\\chi)"
    r"(?![a-z])[} ]*(?:\\left)?[(\[^_]"
)

# Each delimiter starts a segment; the name of its group is the segment's mode.
DELIMITERS = compile_phrase(
    r"(?P<claim>then|thus|hence|therefore|so(?: that)?|let us(?! assume| suppose)|gives?|yields?"
    r"|shows?|implies|follows"
    r"|becomes|note|observe|;|:)"
    r"|(?P<subject>we|one (?:has|gets|obtains|finds|can)|it (?:holds|is|follows)|there holds)"
    r"|(?P<reason>since|because|using|recall(?:ing)?|by|from|as(?= [RS]\d))"
    r"|(?P<exists>for (?:some|a suitable|an appropriate)|there (?:exists?|is|are))"
    r"|(?P<all>for (?:all|every|any|each|arbitrary))|(?P<for>for(?! which))"
    r"|(?P<assume>assume[sd]?|suppose[sd]?|restrict(?:ed|ing)?|impose)"
    r"|(?P<if>if|until|^should|^where(?= the)|when|whenever|provided|assuming|as (?:long|soon) as"
    r"|so long as|once|under|case"
    r"|subject to|in the (?:range|region|setting|situation)|on condition)"
    r"|(?P<such>such that|st|satisfying|for which|obeying)"
    r"|(?P<let>let(?:ting)?|fix(?:ing)?|consider|given(?! (?:by|in))|tak(?:e|ing)|choos(?:e|ing)"
    r"|pick(?:ing)?"
    r"|(?<!the )(?<!a )set(?:ting)?|put(?:ting)?|defin(?:e|ing)|writ(?:e|ing)|denot(?:e"
    r"|ing)(?= (?:by|[RSD]\d))"
    r"|substitut(?:e|ing)|plugging|inserting)"
    r"|(?P<where>where|(?<!up )with|here)|(?P<comma>,)|(?P<and>and|but|while|whereas)"
    r"|(?P<open>\()|(?P<close>\))|(?P<display>D\d+)"
)
NEUTRAL_WORDS = compile_phrase(
    r"a|an|the|be|is|are|that|also|further(?:more)?|moreover|in|addition(?:ally)?|now|first|next"
    r"|finally|instead|both|two|three|any|all|each|every|arbitrary|fixed|given|such|of|to|as|we"
    r"|have"
    r"|has|holds?|real|reals|numbers?|scalars?|constants?|parameters?|integers?|natural|whole"
    r"|values?"
    r"|random|variables?|vectors?|matri(?:x|ces)|square|symmetric|spd|psd|pd|simplex|entries|iid"
    r"|independent|mutually|identically|distributed|distribution|follows?|copies|sequence|sample"
    r"|satisf(?:y|ies)|lies?|belongs?|trials|rate|shape|absolute|universal|numerical|throughout"
    r"|defined|following"
    r"|\d+|i+|[b-e]|[A-Z]\d+"
)
RESTRICTIVE_WORDS = compile_phrase(
    r"small(?:er|est)?|large(?:r|st)?|big|close|near|tiny|least|greatest|most|even|odd|prime"
    r"|multiple"
    r"|divi\w+|power|unique|optim\w+|best|m(?:in|ax)imi[sz]ers?|minimal|maximal|critical|stationary"
    r"|solutions?|solves?|roots?|admissible|feasible|valid|suitabl\w+|appropriate\w*|above|below"
    r"|before"
    r"|previous|bounded|unit(?! roundoff)|normali[sz]ed|conjugate|orthogonal|orthonormal"
    r"|commut\w+|distinct"
    r"|increasing|decreasing|non-?(?:in|de)creasing|sorted|ordered|exceeds?|dominates?|not|no|or"
    r"|than"
    r"|acute|equal|equals|same|sum|sums|summing|complex|cent[e]?red"
    r"|(?:moderate\w*|low|high|short|long|typical|good|bad|weak|strong|relevant|reasonable|stable)"
    r"(?=(?: \w+)? [RS]\d)"
    r"|diagonal|stochastic|except|outside|inside|within|between|chosen|certain|whose|which|only"
    r"|weights?|its|their|corresponding|associated|resulting|region|basin|domain|interval|conservative"
)

BOUNDED_QUANTITIES = compile_phrase(
    r"probabilit(?:y|ies)|fraction|proportion|correlation|relative|(?:contraction|discount) \w+"
)
SETTING = compile_phrase(r"we (?:\w+ )?(?:assume|suppose|restrict|impose)|(?:is|are) assumed")
STANDING = compile_phrase(
    r"throughout|henceforth|hereafter|from (?:now|here) on|in what follows|in the sequel|always"
    r"|(?:in|of) (?:this|the) (?:\w+ )?(?:paper|section|note|notes|chapter|article|appendix|work)"
    r"(?! is (?:organi[sz]ed|structured))"
    r"|standing"
)
INTRODUCTION = re.compile(
    r"\b(that|if|when|whenever|provided|as|where|with|and|for|all|every|satisfy(ing)?|to)( :)? $"
)
MAIN_CLAUSE = r"(?!(?:an?|integers?|real|pd|psd|iid|independent) )[a-z]|[SM]\d+ [a-z]"
NAMING = re.compile(r"let|set|put|defin\w+|writ\w+|denot\w+")
DEFINING = re.compile(r"\b(defin\w+|denot\w+|(at|given by|choice|value)( :)? $)")
BACK_REFERENCE = re.compile(
    r"(?:\( )?(?:here|this|these|both|above|indeed|however|but|unfortunately|where|provided"
    r"|of course|(?:note|recall) that|it holds"
    r"|(?:(?:in|for) )?(?:the|all) (?:\w+ ){0,2}(?:inequalit|equalit|step|bound|line|estimate"
    r"|identit|display"
    r"|latter|above|formula)\w*|we (?:have )?(?:also )?(?:used|assumed|stress|emphasi[sz]e"
    r"|remark)|(?:\w+ )?C\d+)\b"
)
DISMISSAL = compile_phrase(
    r"trivial\w*|obvious\w*|vacuous\w*|nothing to (?:prove|show)|(?:is|are) (?:clear|immediate)"
    r"|are done"
)
SYNONYMS = [
    (compile_phrase(pattern), replacement)
    for pattern, replacement in [
        (r"if and only if|(?:precisely|exactly) when", "iff"),
        (r"(?:positive|non-?negative)[ -]semi-?definite|non-?negative definite|spsd", "psd"),
        (r"positive[ -]definite", "pd"),
        (r"probability (?:vectors?|distributions?|mass functions?)", "simplex"),
        (r"independent(?: and| ,)? identically distributed", "iid"),
        (r"real-valued", "real"),
        (r"false ((?:positive|negative|discover|alarm)\w*)", r"false-\1"),
        (r"let((?: [^\sD]+){1,4}) hold", r"assume\1"),
        (r"(?:is|are) valid(?= :| D\d)", "holds"),
        (r"covariance(?= matri)", "psd"),
        (r"with((?: \S+){1,4}) (?:entries|coordinates|components)", r"of\1 entries"),
        (r"whose (?:entries|coordinates|components) are", "of entries"),
        (r"\( ([a-z]) (\d{1,2}) \)", r"assumption \2"),
        (r"(?:case )+(?:\( )?(?:\d+|i+|iv|[a-e])(?: \))?(?: [:,.])?", "case"),
        (
            r"(?<!for )(?:every|each|any|all)((?: [a-z-]+){0,3} [RS]\d+ (?:satisf\w+|obeys?|has))",
            r"for all\1",
        ),
        (r"(choose|choosing|pick|chosen|select|take)((?: \S+){1,6}?) so that", r"\1\2 such that"),
    ]
]
