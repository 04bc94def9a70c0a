"""What names mean while text is parsed: variables, constants and definitions."""

import contextlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ratecheck.errors import InputError
from ratecheck.expressions import (
    BINDERS,
    PROBABILITY_OPERATORS,
    Domain,
    Expression,
    call,
    substitute,
    variable,
)
from ratecheck.parsing._limits import MAX_BINDER_NESTING, MAX_NODES
from ratecheck.parsing._ordering import Ordering
from ratecheck.parsing._tokens import KEYWORDS, NAME, Symbols

CONSTANT_NAMES = {"pi": "pi", "π": "pi", "e": "e", "E": "e", "EulerGamma": "EulerGamma"}
INFINITY_NAMES = frozenset({"oo", "inf", "infinity"})

type Input = str | Expression


@dataclass(frozen=True)
class Definition:
    """A formula, unparsed, and the names of its parameters."""

    parameters: tuple[str, ...]
    body: Input


@dataclass
class Scope:
    """The names of one problem. A definition is a macro: a binder around it binds its names."""

    parse_body: Callable[[Input, Scope], Expression]
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    variables: dict[str, Expression] = field(default_factory=dict)
    functions: Collection[str] = ()
    is_open: bool = False
    is_printed: bool = False
    domain: Domain | None = None
    """None until the domain has been read."""
    symbols: Symbols = field(default_factory=dict)
    pending: dict[str, Callable[[], object]] = field(default_factory=dict)
    """Declarations that are parsed when their variable is first used."""
    bound: list[str] = field(default_factory=list)
    undeclared: dict[str, Callable[[], InputError]] = field(default_factory=dict)
    """The free names without a declaration, each with the error for its first use."""
    undeclared_uses: list[str] = field(default_factory=list)
    """Each use of such a name in the text that is being parsed."""
    aliases: dict[Expression, str] = field(default_factory=dict)
    implied_constants: list[Expression] | None = None
    """The constants that ≲ has introduced, or None where it is not allowed."""
    order_count: int = 0
    nesting: int = 0
    _deferred_checks: list[Callable[[Domain], None]] = field(default_factory=list)
    _expansions: dict[object, Expression] = field(default_factory=dict)
    _expanding: set[str] = field(default_factory=set)

    def __contains__(self, name: object) -> bool:
        return name in self.variables or name in self.bound or name in self.definitions

    def check_range(self, check: Callable[[Ordering], None]) -> None:
        """Call `check` with the domain's hypotheses, now or as soon as they have been read."""
        bound_names = tuple(self.bound)
        self._deferred_checks.append(lambda domain: check(Ordering(domain, bound_names)))
        if self.domain is not None:
            self.set_domain(self.domain)

    def set_domain(self, domain: Domain) -> None:
        """Record the domain, and run the checks that were deferred."""
        self.domain, checks, self._deferred_checks = domain, self._deferred_checks, []
        for check in checks:
            check(domain)

    def get_variable(self, name: str) -> Expression | None:
        """The value of a bound, declared or defined name."""
        if name in self.bound:
            return variable(name)
        if name in self.pending:
            self.pending.pop(name)()
        if name in self.definitions:
            return self.expand_definition(name, ())
        return self.variables.get(name)

    def get_constant(self, name: str) -> Expression:
        """A constant. If a variable has its name, an equal formula, so that they print apart."""
        if name not in self.variables and name not in self.bound:
            return Expression("constant", (), name)
        formulas = {"e": call("exp", 1), "pi": 4 * call("atan", 1)}
        return formulas.get(name) or -call("digamma", 1)

    @contextlib.contextmanager
    def bind(self, *names: str) -> Iterator[None]:
        """Treat `names` as scalar variables inside the block."""
        depth = len(self.bound)
        if depth + len(names) > MAX_BINDER_NESTING:
            raise InputError(f"sums, integrals and limits may be nested {MAX_BINDER_NESTING} deep")
        if defined := self.definitions.keys() & names:
            raise InputError(f"{min(defined)} is defined by a formula, so it cannot be bound")
        self.bound += names
        try:
            yield
        finally:
            del self.bound[depth:]

    def expand_definition(self, name: str, arguments: tuple[Expression, ...]) -> Expression:
        """The body of a definition, with `arguments` for its parameters."""
        definition = self.definitions[name]
        if len(arguments) != len(definition.parameters):
            raise InputError(f"{name} takes {len(definition.parameters)} argument(s)")
        if any(x.sort != "value" or x.is_asymptotic for x in arguments):
            raise InputError(f"an argument of {name} must be a number, a vector or a matrix")
        # No typed name has a "#", so no binder in the body captures a placeholder.
        placeholders = [
            variable(f"#{name}{index}", *argument.shape) for index, argument in enumerate(arguments)
        ]
        key = name, *placeholders, *self.bound
        body = self._expansions.get(key) or self._parse_definition(name, placeholders)
        if not body.is_asymptotic:  # Each order symbol needs its own serial number.
            self._expansions[key] = body
        for argument in arguments:
            if shadowed := body.variables & argument.variables & {*self.bound} & {*self.variables}:
                raise InputError(f"{name} uses the declared {min(shadowed)}: rename the bound one")
        if arguments:
            _check_random_parts(
                name, body, zip(definition.parameters, placeholders, arguments, strict=True)
            )
            body = substitute(
                body, {x.name: y for x, y in zip(placeholders, arguments, strict=True)}
            )
        elif body.arguments and body.head not in ("variable", "random"):
            self.aliases[body] = name
        if body.size > MAX_NODES:
            raise InputError("with its definitions expanded, the formula is too long")
        return body

    def _parse_definition(self, name: str, placeholders: list[Expression]) -> Expression:
        if name in self._expanding:
            raise InputError(f"{name} is defined in terms of itself")
        parameters = self.definitions[name].parameters
        outer = self.variables, self.bound, self.definitions
        self.variables = self.variables | dict(zip(parameters, placeholders, strict=True))
        self.bound = [x for x in self.bound if x not in parameters]
        self.definitions = {k: v for k, v in self.definitions.items() if k not in parameters}
        self._expanding.add(name)
        # A definition that is used in the body sees the parameters, so it is not cached.
        expansions, self._expansions = self._expansions, {} if parameters else self._expansions
        try:
            return self.parse_body(outer[2][name].body, self)
        finally:
            self.variables, self.bound, self.definitions = outer
            self._expansions = expansions
            self._expanding.remove(name)

    def resolve_names(self, node: Expression) -> Expression:
        """A tree in plain scalar variables, with each name given its meaning in this scope."""
        if node.head == "constant":
            return self.get_constant(node.name)
        if node.head == "variable":
            if node.name not in self:
                message = format_undeclared(node.name)
                self.undeclared.setdefault(node.name, lambda: InputError(message))
            return self.get_variable(node.name) or node
        if node.head in BINDERS:
            body, bound, *outer = node.arguments
            with self.bind(bound.name):
                body = self.resolve_names(body)
            return node.with_arguments(body, bound, *map(self.resolve_names, outer))
        return node.with_arguments(*map(self.resolve_names, node.arguments))

    def require_declared(self, names: Collection[str]) -> None:
        """Raise an error at the first use of any of `names` that has no declaration."""
        for name, make_error in self.undeclared.items():
            if name in names and name not in self:
                raise make_error()


def _check_random_parts(
    name: str, body: Expression, bindings: Iterable[tuple[str, Expression, Expression]]
) -> None:
    """Reject a call that substitution would misread: each parameter, placeholder and argument."""
    operators = [node for node in body.walk() if node.head in PROBABILITY_OPERATORS]
    randoms = [node for node in body.walk() if node.head == "random"]
    for parameter, placeholder, argument in bindings:
        if argument.random_variables and any(placeholder.name in x.variables for x in operators):
            raise InputError(
                f"{name} may or may not average over its random argument {argument!s:.40}: "
                "write the formula out"
            )
        for node in randoms:
            if parameter in node.variables and argument is not variable(parameter):
                raise InputError(
                    f"the distribution of {node} uses the declared {parameter}, which a call of "
                    f"{name} cannot change: declare one random variable for each value"
                )


def reject_indexed_scalars(names: Collection[str], index: str) -> None:
    """Where n varies, a scalar named a_n would be constant although it looks like a sequence."""
    for name in sorted(names):
        if f"_{index}_" in f"{name}_":
            raise InputError(
                f"{name} is a scalar that does not vary with {index}: rename it if it is constant, "
                f"or else define it by a formula in {index}"
            )


def format_undeclared(name: str) -> str:
    """The message for a variable without a declaration."""
    return f"undeclared variable '{name}' (give its range, as in \"{name} in [0, 1]\")"


def is_identifier(name: str) -> bool:
    """Whether a variable can have this name."""
    return bool(NAME.fullmatch(name)) and name not in KEYWORDS and name not in INFINITY_NAMES
