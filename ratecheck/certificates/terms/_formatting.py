"""Terms as short text, for readable proofs. Nothing here is trusted."""

from flint import fmpq

from ratecheck.certificates.terms._term import Atom, Term


def format_term(term: Term, *, max_length: int = 90) -> str:
    """The term in factors, truncated if it would not fit on a line."""
    text = _format_factored(term) if term.size <= 200 else _format_sum(term.numerator)
    if len(text) <= max_length:
        return text
    # The end shows a denominator, and closes the parentheses.
    head, tail = (
        text[: max_length // 2].rpartition(" ")[0],
        text[-max_length // 2 :].partition(" ")[2],
    )
    return f"{head or text[: max_length // 2]} ... {tail}".rstrip()


def _format_factored(term: Term) -> str:
    number, factors = term.factors
    is_short = len(term.atoms) <= 1 and term.size <= 2
    if term.is_polynomial and (is_short or [power for _, power in factors] == [1]):
        return _format_sum(term)
    upper, lower = list[str](), list[str]()
    for factor, power in factors:
        constant = sum((n for n, powers in factor.monomials if not powers), fmpq())
        if factor.size > 1 and (constant < 0 or (not constant and number < 0 and power % 2)):
            factor, number = -factor, number * (-1) ** abs(power)
        text = _format_sum(factor) if factor.size == 1 else f"({_format_sum(factor)})"
        text = _format_power(text, abs(power))
        (upper if power > 0 else lower).append(
            _format_atom_power(factor.atom, abs(power)) if factor.atom else text
        )
    upper = [str(abs(number.p))] * (abs(number.p) != 1) + upper
    lower = [str(number.q)] * (number.q != 1) + lower
    text = "-" * (number < 0) + ("*".join(upper) or "1")
    if len(lower) > 1:
        return f"{text}/({'*'.join(lower)})"
    return f"{text}/{lower[0]}" if lower else text


def _format_sum(polynomial: Term) -> str:
    text = ""
    for number, powers in sorted(polynomial.monomials, key=lambda monomial: monomial[0] < 0):
        parts = [_format_atom_power(atom, power) for atom, power in reversed(powers)]
        product = "*".join([str(abs(number.p))] * (abs(number.p) != 1 or not parts) + parts)
        text += f" {'-+'[number > 0]} {product}" + f"/{number.q}" * (number.q != 1)
    return text.removeprefix(" + ") if text.startswith(" + ") else "-" + text[3:] if text else "0"


def _format_power(text: str, power: int) -> str:
    return f"{text}^{power}" if power > 1 else text


def _format_atom_power(atom: Atom, power: int) -> str:
    if (
        atom.kind == "exp"
        and power > 1
        and not any(x.kind == "loggamma" for x in atom.argument.atoms)
    ):
        return f"exp({_format_factored(atom.argument * power / atom.order)})"
    return _format_power(_format_atom(atom), power)


def _format_atom(atom: Atom) -> str:
    if not atom.arguments:
        return atom.name
    z = atom.argument
    if atom.kind == "root":
        return (
            f"sqrt({_format_sum(z)})"
            if atom.order == 2
            else f"root({_format_sum(z)}, {atom.order})"
        )
    if atom.kind == "polygamma":
        return f"polygamma({atom.order}, {_format_factored(z)})"
    if atom.kind == "exp" and atom.order == 1 and z.atom and z.atom.kind == "loggamma":
        return _format_atom(z.atom).removeprefix("log")
    scaled = (argument / atom.order for argument in atom.arguments)
    texts = (_format_sum(x) if x.is_polynomial else _format_factored(x) for x in scaled)
    return f"{atom.kind}({', '.join(texts)})"
