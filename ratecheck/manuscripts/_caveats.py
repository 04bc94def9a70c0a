"""Wording that makes a formula less than a claim for all values in the stated ranges.

The patterns are over an encoded sentence. Each has a reach: its "sentence"; an "equation" in that
sentence; the rest of its "block"; its "neighbours" in the paragraph; or the whole "argument".
"""

import re

from ratecheck.manuscripts._wording import compile_phrase

_CAVEATS = [
    (
        r"contradict\w*|absurd\w*|to the contrary|suppose (?:not|otherwise)|impossible",
        "argument",
        "it is supposed for contradiction, or follows from such a supposition",
    ),
    (
        r"errat\w+|typos?|typographical|misprint\w*|should (?:read|have been)|incorrect\w*|wrong\w*"
        r"|should be (?:[A-Z]\d+|replaced|changed)|erroneous\w*|false|mistake\w*|untrue|invalid"
        r"|(?:not|\w+n't) (?:true|correct|valid|hold|always)|flawed|counterexample|earlier version",
        "neighbours",
        "the text says that a formula here is wrong",
    ),
    (
        r"tempt\w+|na[iï]ve\w*|conjectur\w+|whether|might|would|could|hope\w*|guess\w*|believe\w*"
        r"|claims|claimed|stated|asserts|asserted|printed|fails?|cannot|never|not|unless|instead of"
        r"|\?|violat\w+|heuristic\w*|roughly|approximately|up to|to (?:leading|first|second) order"
        r"|ignoring|neglecting|either|or|except|consider(?: \w+){0,3} (?:inequality|bound) D\d+",
        "sentence",
        "the text does not assert it",
    ),
    (
        r"solv\w+|solutions?|roots?|iff|only if|equivalent|characteri[sz]ed|determined|equating"
        r"|(?:condition|constraint|requirement|criterion)s?(?= .*D\d)|amounts to|\w+ity means"
        r"|(?:equation|event|(?:stopping|decision) rule)s?(?: is| becomes| reads)?"
        r"(?: that| :)? D\d+|to zero|find [SR]\d+"
        r"|requir\w+|needs?|want|wish|must|ensur\w+|impos\w+|demand|seek|at which"
        r"|at (?:the |an? |this )?(?:optimum|minimum|maximum|equilibrium|threshold|\w+ point)"
        r"|(?:attained|achieved|m(?:in|ax)imi[sz]ed|\w+est|vanishes) (?:at|when|where|for|by)"
        r"|(?:m(?:in|ax)imi[sz]er|optimum|fixed point)(?: \S+){0,3} (?:satisfies|obeys)",
        "equation",
        "it is a condition or an equation being solved",
    ),
    (
        r"with (?:high|overwhelming|positive) probability|with probability (?:[BM]\d+|tending|one)"
        r"|wp|whp|almost (?:surely|every\w*|all)|infinitely (?:often|many)|asymptotically",
        "sentence",
        "it is not claimed at every point",
    ),
]
CAVEATS = [(compile_phrase(pattern), extent, reason) for pattern, extent, reason in _CAVEATS]

# Any other phrase that opens or closes a claim, as "on the unit interval" does, is a condition.
_CONNECTIVES = (
    r"in (?:particular|addition|fact|other words|turn|total|sum\w*|general|conclusion|short|words"
    r"|terms of|view of|light of|\w+ form|the same way|the end|[A-Z]\d+|\w+ C\d+|\w+ coordinates"
    r"|(?:the |each |every )?(?:\w+ ){0,2}(?:step|line|inequality|equality|term|sum|integral|factor"
    r"|direction|exponent|denominator|numerator|proof|section|display|identity|bound)s?)"
    r"|on (?:the (?:one|other) hand|the (?:left|right)\S*|both sides|\w+ing)|at (?:last|once"
    r"|[RD]\d+)"
    r"|after (?:\w+ing|\w+ion|some|an?|the|this|that|all)"
    r"|for (?:the|this|that|these|example|instance|completeness|brevity|convenience|simplicity"
    r"|short|later|future|reference|comparison|part|clarity|concreteness|some|which"
    r"|(?:each|every|all) (?:round|step|iteration|term)s?)"
)
_PREPOSITIONS = "in|on|at|for|below|above|within|inside|outside|beyond|near|during|among|away|after"
RESTRICTIONS = [
    (
        compile_phrase(
            r"(?P<size>sufficiently|enough|(?:small|large) (?:values|[SM]\d+)|smallness"
            r"|(?:near|close to) (?:zero|one|the origin|\d+|[SM]\d+))"
            r"|(?:by|from|using) (?:the|our) (?:standing|running|above|previous) (?:assumption"
            r"|hypothes)\w*"
            r"|(?:since|because|being) (?:[a-z]+ ){0,5}(?:outnumber|exceed|outweigh|dominate|than"
            r"|below|small|large|rare|sparse|light|likel)\w*"
            r"|eventually|asymptotic|regime"
            r"|wlog|loss of generality|otherwise|neighbou?rhood|finitely many"
            r"|(?:suffices|sufficient) to (?:treat|consider|handle)"
            r"|from (?:some|a certain) \w+|left with"
            r"|(?:remaining|other|opposite|second|latter) case|(?:this|that|the same) range"
            r"|we (?:\w+ )?(?:treat|focus|concentrate|specialize|specialise)(?! each"
            r"| the \w+ terms?)"
        ),
        "block",
    ),
    (
        compile_phrase(
            r"(?:^|(?<=[,;] )|(?<=then )|(?<=holds )|(?<=valid )|(?<=true )|(?<=D\d )|(?<=D\d\d ))"
            rf"(?!(?:{_CONNECTIVES})(?!\S))(?:{_PREPOSITIONS})(?: [a-z'-]+)+?"
            r"(?= ,| we| D\d| one | it |$)"
        ),
        "sentence",
    ),
]
# A statement is terse, so in it any other words around the claim are taken for a condition.
_OPENINGS = (
    r"then|moreover|further\w*|hence|thus|therefore|also|finally|\w+ly|that is|ie|in|as an?|by|and"
    r"|more \w+|on the|for|if|when\w*|let|given|under|with|suppose|assum\w+|fix|first|second|next"
)
_CONTINUATIONS = (
    r"holds?|is|are|and|which|where|with|for|if|when\w*|provided|so|ie|that|as|then|while|whereas"
    r"|since|by|in|but|implies|hence|thus|or|iff|equivalently"
)
STATEMENT_RESTRICTION = re.compile(
    rf"^(?!(?:{_OPENINGS}|the|this|its?|we|our|one)\b)[a-z][a-z '-]*(?= , .*D\d)"
    rf"|D\d+ \( [^)]*\b(?:B\d+|only)\b[^)]*"
    rf"|D\d+ (?:, )?(?!(?:{_CONTINUATIONS})\b)[a-z][a-z '-]*(?![^D]*D\d)"
    rf"|^(?!(?:{_OPENINGS})\b|.*\b(?:following|holds?|constants?|bounds?)\b)[a-z '-]+$"
)
LIMITATION = compile_phrase(r"only|valid|holds? (?:in|on|below|near)|restrict\w*|has to|necessary")
# By its letter, notation that a sentence may give another meaning than the parser does.
REDEFINITIONS = {
    "log": re.compile(
        r"\blog.*\b(base(?! e\b)|binary|bits)|\b(base-?(2|two)|binary) log|\bin bits"
    ),
    "norm": re.compile(
        r"^(?!.*(euclidean|operator|spectral))(?=.*\bnorm\b).*(\\\||Vert) (denotes|is|be|for|the)"
    ),
    "braces": re.compile("fractional part"),
    "Phi": re.compile(r"^(?!.*(distribution function|cdf)).*\\Phi(\(.{1,6}\))? (denote|is|be|the)"),
    "Gamma": re.compile(r"^(?!.*gamma function).*\\Gamma(\(.{1,6}\))? (denote|is|be|the)"),
}

NONRESTRICTIVE = compile_phrase(
    r"(?:, )?(?:with |and )?equality (?:\S+ ){0,3}?(?:if|iff|when|at|for|only)(?: (?!D\d)\S+)*"
    r"|(?:is|are) (?:\w+ )?(?:sharp\w*|tight\w*|useful|loose|informative|better)(?: (?!D\d)\S+)*"
    r"|(?:assume|suppose) (?:that )?the \w+ (?:holds|is true) for [SM]\d+"
    r"|(?:we )?assum\w+ (?:\S+ ){0,12}?(?:probability space|measurable|familiar\w*"
    r"|reader)(?: [a-z]+)*"
    r"|(?:if|when|once) we(?! (?:have|had|assume|suppose|restrict|are|work))|once (?:more|again)"
    r"|(?<=if ), (?:in addition|moreover|further(?:more)?|additionally) ,"
    r"|under the (?:integral|sum|square root|expectation|change of \w+|substitution)"
    r"|(?:square|cube) roots?|condition number"
    r"|(?:it )?(?:is enough|suffices) to (?:show|prove|bound|check|verify|note|observe"
    r"|compare|estimate|control|establish|apply|compute|combine|use|sum|integrate)"
    r"|(?:only )?(?:need|want|wish|must|have)(?: to)? (?:show|prove|bound|check|verify|compute)"
    r"|(?:needs?|requires?)(?= (?:the|an?|two|one more) (?!condition|assumption|constraint))"
    r"|(?:as|the) (?:claimed|required|stated|needed)|special case|not (?:only|hard|difficult"
    r"|depend)"
    r"|(?:claim|assertion|statement|lemma|desired \w+) is equivalent to|or (?:, )?equivalently"
    r"|(?:by|using|from) (?:the|this|our) (?:\w+ )?(?:condition|constraint)s?|cannot be improved"
    r"|(?:in|for) (?:this|that|which|either|any|both) cases?|(?:agree|vanish) to \w+ order"
)
