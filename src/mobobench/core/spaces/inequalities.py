"""The linear parts of a rule, read from its syntax. Coefficients are exact, with the decimals as they are written."""

import ast
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from mobobench.core.arrays import Array, Indices
from mobobench.core.spaces.dimensions import Dimension, Range
from mobobench.core.spaces.rules import Rule
from mobobench.core.values import is_number

EXACT = 1e-14
"""By this share of its terms' sizes, a proposal may miss a bound."""
ROUNDED = 1e-6
"""The same for floats that a user gives, which may have six digits, or have been float32."""

_Form = dict[int, Fraction]
"""A weight by parameter's position, and a constant."""
_CONSTANT = -1


@dataclass(frozen=True)
class Inequality:
    """low ≤ Σ weight · value ≤ high. An equation has equal bounds."""

    places: tuple[int, ...]
    weights: tuple[Fraction, ...]
    low: Fraction | float
    high: Fraction | float
    is_strict: bool = False
    needs: tuple[int, ...] = ()
    """It applies while these parameters are active."""
    unless: Rule | None = None

    def holds(self, values: Array, tolerance: float) -> Indices:
        """`values` has a column for each of `places`."""
        terms = values * np.array(self.weights, dtype=float)
        sums, sizes = terms.sum(axis=1), np.abs(terms).sum(axis=1)
        excess = np.maximum(float(self.low) - sums, sums - float(self.high))
        return excess < -EXACT * sizes if self.is_strict else excess <= tolerance * (sizes + np.abs(sums))


def exact(number: float) -> Fraction:
    return Fraction(str(number))


def common_divisor(numbers: Iterable[Fraction]) -> Fraction:
    """The greatest. Zero if there are no numbers."""
    ratios = [number.as_integer_ratio() for number in numbers]
    return Fraction(math.gcd(*(top for top, _ in ratios)), math.lcm(*(bottom for _, bottom in ratios)))


def spacing_of(parameter: Dimension) -> Fraction:
    """All its values are whole multiples of this apart. Zero for a range of floats."""
    if isinstance(parameter, Range):
        return exact(parameter.spacing)
    return common_divisor(exact(value) - exact(parameter.values[0]) for value in parameter.values)


def split(rule: Rule, parameters: Sequence[Dimension]) -> tuple[list[Inequality], list[Rule]]:
    """Inequalities and other rules, which together say what `rule` does."""
    reader, inequalities, others = _Reader(parameters), list[Inequality](), []
    needs = tuple(reader.places[name] for name in rule.names)
    for part, excuses in reader.parts(ast.parse(rule.text.strip(), mode="eval").body, []):
        try:
            found = reader.inequalities(part)
        except (_NotLinear, ArithmeticError, ValueError):
            others.append(Rule(_either([*excuses, part]), rule.names))
        else:
            unless = Rule(_either(excuses), reader.names(*excuses)) if excuses else None
            inequalities += [replace(one, needs=needs, unless=unless) for one in found]
    return inequalities, others if inequalities else [rule]


def _either(nodes: list[ast.expr]) -> str:
    return " or ".join(f"({ast.unparse(node)})" for node in nodes)


class _NotLinear(Exception):
    pass


class _Reader:
    def __init__(self, parameters: Sequence[Dimension]) -> None:
        self._parameters = parameters
        self.places = {parameter.name: place for place, parameter in enumerate(parameters)}

    def names(self, *nodes: ast.expr) -> tuple[str, ...]:
        named = {inner.id for node in nodes for inner in ast.walk(node) if isinstance(inner, ast.Name)}
        return tuple(name for name in self.places if name in named)

    def parts(self, node: ast.expr, excuses: list[ast.expr]) -> Iterator[tuple[ast.expr, list[ast.expr]]]:
        """Each must hold unless one of its excuses does, as `n == 2` excuses the sum in `n == 2 or a + b + c == 1`."""
        match node:
            case ast.BoolOp(ast.And(), operands):
                for operand in operands:
                    yield from self.parts(operand, excuses)
                return
            case ast.BoolOp(ast.Or(), operands):
                main = max(reversed(operands), key=lambda operand: len(self.names(operand)))
                others = [operand for operand in operands if operand is not main]
                if self._is_switch(others, [main]):
                    yield from self.parts(main, [*excuses, *others])
                    return
            case ast.IfExp(test, body, otherwise) if self._is_switch([test], [body, otherwise]):
                yield from self.parts(body, [*excuses, ast.UnaryOp(ast.Not(), test)])
                yield from self.parts(otherwise, [*excuses, test])
                return
            case ast.Compare(first, operators, rest) if len(operators) > 1:
                for (left, right), operator in zip(itertools.pairwise([first, *rest]), operators, strict=True):
                    yield ast.Compare(left, [operator], [right]), excuses
                return
        yield node, excuses

    def _is_switch(self, tests: list[ast.expr], switched: list[ast.expr]) -> bool:
        names = set(self.names(*tests))
        is_finite = all(self._parameters[self.places[name]].size < math.inf for name in names)
        return bool(names) and is_finite and names.isdisjoint(self.names(*switched))

    def inequalities(self, node: ast.expr) -> list[Inequality]:
        match node:
            case ast.Compare(left, [ast.Eq()], [right]):
                return [self._below(_sum(self._form(left), _times(self._form(right), -1)), is_equation=True)]
            case ast.Compare(left, [ast.Lt() | ast.LtE() as operator], [right]):
                lesser, greater = left, right
            case ast.Compare(left, [ast.Gt() | ast.GtE() as operator], [right]):
                lesser, greater = right, left
            case _:
                raise _NotLinear
        match lesser:
            case ast.Call(ast.Name("abs"), [inner]):
                sides = [self._form(inner), _times(self._form(inner), -1)]
            case _:
                sides = [self._form(lesser)]
        is_strict, bound = isinstance(operator, ast.Lt | ast.Gt), _times(self._form(greater), -1)
        return [self._below(_sum(side, bound), is_strict) for side in sides]

    def _below(self, form: _Form, is_strict: bool = False, is_equation: bool = False) -> Inequality:
        """form ≤ 0, scaled to a first weight of 1, so that two bounds on the same sum are seen to be that."""
        places = sorted(place for place, weight in form.items() if weight and place != _CONSTANT)
        if not places:
            raise _NotLinear
        bound, parameters = -form.get(_CONSTANT, Fraction(0)), {place: self._parameters[place] for place in places}
        steps = [form[place] * spacing_of(parameter) for place, parameter in parameters.items()]
        if is_strict and all(steps):  # Such a sum takes whole steps, and must stay a step short.
            first = sum(form[place] * exact(parameter.bounds[0]) for place, parameter in parameters.items())
            step, is_strict = common_divisor(steps), False
            bound = first + (math.ceil((bound - first) / step) - 1) * step
        scale = form[places[0]]
        weights, bound = tuple(form[place] / scale for place in places), bound / scale
        if not all(map(math.isfinite, [*weights, bound])):
            raise _NotLinear
        low = bound if is_equation or scale < 0 else -math.inf
        high = bound if is_equation or scale > 0 else math.inf
        return Inequality(tuple(places), weights, low, high, is_strict)

    def _form(self, node: ast.expr) -> _Form:
        match node:
            case ast.Constant(int() | float() as number):
                return {_CONSTANT: exact(number)}
            case ast.Name(name) if name in self.places and _is_numeric(self._parameters[self.places[name]]):
                return {self.places[name]: Fraction(1)}
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return _times(self._form(operand), -1 if isinstance(sign, ast.USub) else 1)
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
                return _sum(self._form(left), _times(self._form(right), -1 if isinstance(sign, ast.Sub) else 1))
            case ast.BinOp(left, ast.Mult(), right):
                factor, other = (right, left) if self.names(left) else (left, right)
                return _times(self._form(other), self._number(factor))
            case ast.BinOp(left, ast.Div(), right):
                return _times(self._form(left), 1 / self._number(right))
            case ast.BinOp(left, ast.Pow(), right):
                return {_CONSTANT: exact(math.pow(self._number(left), self._number(right)))}
            case ast.Call(ast.Name("sum"), [ast.List(terms) | ast.Tuple(terms)]):
                return _sum(*map(self._form, terms))
        raise _NotLinear

    def _number(self, node: ast.expr) -> Fraction:
        if self.names(node):
            raise _NotLinear
        return self._form(node).get(_CONSTANT, Fraction(0))


def _is_numeric(parameter: Dimension) -> bool:
    return isinstance(parameter, Range) or all(is_number(value) and math.isfinite(value) for value in parameter.values)


def _sum(*forms: _Form) -> _Form:
    total: _Form = {}
    for form in forms:
        for place, weight in form.items():
            total[place] = total.get(place, 0) + weight
    return total


def _times(form: _Form, factor: Fraction | int) -> _Form:
    return {place: weight * factor for place, weight in form.items()}
