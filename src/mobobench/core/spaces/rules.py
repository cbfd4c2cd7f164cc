"""A rule over parameters, such as `trees * depth <= 4000`. simpleeval evaluates it."""

import ast
import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from simpleeval import DEFAULT_OPERATORS, EvalWithCompoundTypes, InvalidExpression

from mobobench.core.errors import InputError, unknown
from mobobench.core.values import Configuration, Value, is_number

MAX_RULE_LENGTH = 4000
_MAX_DEPTH = 200
"""Of its syntax, which is read by recursion. A sum of all parameters has half of that."""
_FUNCTIONS: dict[str, Any] = {
    **{function.__name__: function for function in (abs, min, max, round, len, sum)},
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "log2", "log10", "floor", "ceil")},
}
_CONSTANTS = {"true": True, "false": False, "null": None}
_SYNTAX = (
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Call, ast.Subscript),
    *(ast.Name, ast.Constant, ast.List, ast.Tuple, ast.Load, ast.boolop, ast.cmpop),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.USub, ast.UAdd, ast.Not),
)


def _power(base: float, exponent: float) -> float:
    """In floats, which overflow at once where whole numbers would take minutes."""
    return math.pow(base, exponent)


def _may_round(left: Value, right: Value) -> bool:
    has_float = isinstance(left, float) or isinstance(right, float)
    return has_float and all(is_number(side) and math.isfinite(side) for side in (left, right))


def _calculate(operation: Callable[[Value, Value], Value], left: Value, right: Value) -> Value:
    """With the decimals as they are written, so that 0.1 + 0.05 is 0.15, and 0.3 % 0.1 is 0."""
    if not _may_round(left, right):
        return operation(left, right)
    return float(operation(Fraction(Decimal(str(left))), Fraction(Decimal(str(right)))))


def _compare(comparison: Callable[[Value, Value], bool], left: Value, right: Value) -> bool:
    """Thirds, powers and logarithms still round, so numbers that differ in their last digits alone are equal."""
    if _may_round(left, right) and math.isclose(left, right, rel_tol=1e-14):
        return comparison(right, right)
    return comparison(left, right)


_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod)
_COMPARISONS = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_OPERATORS = {
    **DEFAULT_OPERATORS,
    **{node: partial(_calculate, DEFAULT_OPERATORS[node]) for node in _ARITHMETIC},
    **{node: partial(_compare, DEFAULT_OPERATORS[node]) for node in _COMPARISONS},
    ast.Pow: _power,
}


@dataclass(frozen=True)
class Rule:
    text: str
    names: tuple[str, ...]
    """The parameters that it reads."""

    @classmethod
    def parse(cls, text: str, parameters: list[str]) -> "Rule":
        try:
            return cls(text, _names_in(text, parameters))
        except InputError as error:
            raise InputError(f"require: {text[:80]!r}: {error}") from None

    def __reduce__(self) -> tuple[type, tuple[str, tuple[str, ...]]]:
        return Rule, (self.text, self.names)

    @cached_property
    def _evaluator(self) -> tuple[Any, ast.AST]:
        evaluator = EvalWithCompoundTypes(operators=_OPERATORS, functions=dict(_FUNCTIONS))
        return evaluator, evaluator.parse(self.text)

    def holds(self, configuration: Configuration) -> bool:
        """It does if one of its parameters is inactive, and does not where its arithmetic is undefined."""
        if any(name not in configuration for name in self.names):
            return True
        evaluator, tree = self._evaluator
        evaluator.names = _CONSTANTS | configuration
        try:
            return bool(evaluator.eval(self.text, previously_parsed=tree))
        except (ArithmeticError, ValueError):
            return False
        except (TypeError, LookupError, InvalidExpression) as error:
            values = {name: configuration[name] for name in self.names}
            raise InputError(f"require: {self.text[:80]!r} cannot be evaluated for {values}: {error}.") from None


def _depth(top: ast.AST) -> int:
    depth, nodes = 0, [top]
    while nodes:
        depth, nodes = depth + 1, [child for node in nodes for child in ast.iter_child_nodes(node)]
    return depth


def _names_in(text: str, parameters: list[str]) -> tuple[str, ...]:
    if len(text) > MAX_RULE_LENGTH:
        raise InputError(f"it is longer than the limit of {MAX_RULE_LENGTH} characters.")
    try:
        top = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        raise InputError("it is no expression. Write one such as `a * b <= 10 or kind == 'tree'`.") from None
    except (RecursionError, MemoryError):
        top = None
    if top is None or _depth(top) > _MAX_DEPTH:
        raise InputError(f"it chains more than the limit of {_MAX_DEPTH} operations.")
    nodes = list(ast.walk(top))
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    if any(getattr(function, "id", None) not in _FUNCTIONS for function in called):
        raise InputError(f"it may call only {', '.join(_FUNCTIONS)}.")
    if not all(isinstance(node, _SYNTAX) for node in nodes):
        raise InputError("it may use only arithmetic (with ** for a power), comparisons, and, or and not.")
    named = [node.id for node in nodes if isinstance(node, ast.Name) and node not in called]
    for name in named:
        if name not in parameters and name not in _CONSTANTS:
            raise InputError(f"{unknown('parameter', name, parameters)} Text needs quotes.")
    if not (names := tuple(name for name in parameters if name in named)):
        raise InputError("it names no parameter.")
    if isinstance(top, ast.BinOp):
        raise InputError("it compares nothing. Add a bound, such as `<= 10`.")
    return names
