"""A series as text, in the notation of its statement."""

import itertools

from ratecheck.certificates.goals import Observation
from ratecheck.certificates.series import SLOW_DEPTH, Monomial, Series
from ratecheck.certificates.terms import Term, format_term

_MAX_WIDTH = 80


def _add_parentheses(text: str) -> str:
    depths = itertools.accumulate((c == "(") - (c == ")") for c in text)
    is_atomic = not any(c in " */-^" and depth == 0 for c, depth in zip(text, depths, strict=True))
    return text if is_atomic else f"({text})"


class SeriesPrinter:
    """Writes series in the moving variable, or in its distance to a finite point."""

    def __init__(self, observation: Observation, modulus: int) -> None:
        self._expansion = observation.germs.expansion
        name, point, side, is_integer, _ = self._expansion.path
        self._is_finite, self._is_mirrored = point is not None, (side > 0) == (point is not None)
        if point is None or point.is_zero:
            self._offset, self._distance = name, f"(-{name})"
        else:
            text = _add_parentheses(format_term(point))
            self._offset, self._distance = f"({name} - {text})", f"({text} - {name})"
        if not self._is_mirrored:
            self._distance = self._offset
        if is_integer and modulus > 1:
            self._offset = self._distance = f"floor({name}/{modulus})"

    def format_series(self, series: Series, count: int = 3) -> str:
        """The first summands, and the order of the rest."""
        coefficients = self._expansion.coefficients

        def is_zero(term: Term) -> bool:
            return min(coefficients.get_sign(term * sign, False) for sign in (1, -1)) > 0

        summands = [summand for summand in series.summands if not is_zero(summand[1])]
        known = itertools.takewhile(lambda x: not coefficients.oscillates(x[1]), summands[:count])
        parts = [self._format_summand(*summand) for summand in known]
        if rest := Series(tuple(summands[len(parts) :]), series.remainder).order:
            slow = rest.powers.get(SLOW_DEPTH)
            name = "o" if slow and slow.rational is not None and slow.rational < 0 else "O"
            powers = {k: x for k, x in rest.powers.items() if k != SLOW_DEPTH or name == "O"}
            text = self._format_summand(Monomial(powers))
            is_wrapped = text in (self._offset, self._distance) and text.startswith("(")
            parts.append(name + text if is_wrapped else f"{name}({text})")
        line = " + ".join(parts).replace("+ -", "- ") or "0"
        return (
            self.format_series(series, count - 1) if count > 1 and len(line) > _MAX_WIDTH else line
        )

    def _format_summand(self, monomial: Monomial, value: Term | None = None) -> str:
        upper, lower = list[str](), list[str]()
        # An integer power is written in the signed offset, so that both sides print alike.
        degree = monomial.powers[0].rational if 0 in monomial.powers else None
        is_signed = degree is not None and degree.q == 1
        if value and is_signed and self._is_mirrored and int(degree or 0) % 2:
            value = -value
        number, factors = value.factors if value else (1, [])
        if value and factors:
            text = format_term(value, max_length=60)
            if not monomial.powers:
                return text
            number = -1 if text.startswith("-") and value.size == 1 else 1
            text = format_term(value * number, max_length=60)
            upper.append(text if value.size == 1 and "/" not in text else _add_parentheses(text))
        else:
            upper += [str(abs(number.numerator))] * (abs(number.numerator) != 1)
            lower += [str(number.denominator)] * (number.denominator != 1)
        for base, exponent in monomial.powers.items():
            if not isinstance(base, int):
                upper.append(f"exp({self._format_summand(base, exponent)})")
                continue
            power = -exponent if self._is_finite and base == 0 else exponent
            is_negative = power.rational is not None and power.rational < 0
            text = format_term(-power if is_negative else power)
            suffix = f"^{_add_parentheses(text)}" * (text != "1")
            text = self._offset if base == 0 and is_signed else self._format_base(base)
            (lower if is_negative else upper).append(text + suffix)
        text = "-" * (number < 0) + ("*".join(upper) or "1")
        if len(lower) > 1:
            return f"{text}/({'*'.join(lower)})"
        return f"{text}/{lower[0]}" if lower else text

    def _format_base(self, depth: int) -> str:
        if depth > SLOW_DEPTH // 2:
            return "omega(1)"
        text = f"1/{self._distance}" if self._is_finite and depth else self._distance
        return "log(" * depth + text + ")" * depth
