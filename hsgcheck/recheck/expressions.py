"""Formulas in certificates. They have Python's syntax, and are interpreted here, never run."""

import ast
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction

from hsgcheck.recheck import numbers
from hsgcheck.recheck.numbers import Interval, Invalid, require, span

MAX_LENGTH = 20_000

ARITHMETIC: dict[type, Callable[[Interval, Interval], Interval]] = {
    ast.Add: numbers.add,
    ast.Sub: numbers.subtract,
    ast.Mult: numbers.multiply,
    ast.Div: numbers.divide,
    ast.Pow: numbers.power,
}
FUNCTIONS = {"sqrt": numbers.sqrt, "log": numbers.log, "exp": numbers.exp, "ceil": numbers.ceil}
RELATIONS: dict[type, Callable[[int, int], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


class Interpreter:
    """`primitives` are the definitions that formulas may call, `names` their variables."""

    def __init__(
        self, primitives: Mapping[str, Callable[..., int | Fraction]], names: Mapping[str, object]
    ) -> None:
        self.primitives, self.names = primitives, names

    def holds(self, text: str) -> bool:
        """Whether a comparison, or several joined by `and`, is true."""
        tree = _parse(text)
        if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And):
            return all(map(self._compare, tree.values))
        return self._compare(tree)

    def number(self, text: str) -> Interval:
        return self._number(_parse(text))

    def _compare(self, node: ast.expr) -> bool:
        if not isinstance(node, ast.Compare) or not all(type(op) in RELATIONS for op in node.ops):
            raise Invalid(f"{ast.unparse(node)} is not a comparison")
        sides = [self._number(side) for side in (node.left, *node.comparators)]
        return all(
            RELATIONS[type(relation)](numbers.sign(numbers.subtract(left, right)), 0)
            for relation, left, right in zip(node.ops, sides, sides[1:], strict=False)
        )

    def _number(self, node: ast.expr) -> Interval:
        match node:
            case ast.Constant(value=int(value)):
                return span(numbers.fraction(value))
            case ast.Name(id=name) if name in self.names:
                return span(numbers.fraction(self.names[name]))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return numbers.subtract(span(Fraction(0)), self._number(operand))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in ARITHMETIC:
                return ARITHMETIC[type(op)](self._number(left), self._number(right))
            case ast.Call(func=ast.Name(id=name), args=[inner], keywords=[]) if name in FUNCTIONS:
                return FUNCTIONS[name](self._number(inner))
            case ast.Call(func=ast.Name(id="max" | "min" as name), args=args, keywords=[]):
                ends = zip(*map(self._number, args), strict=True)
                return span(*map(max if name == "max" else min, ends))
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if (
                name in self.primitives
            ):
                return span(Fraction(self.primitives[name](*map(self._argument, args))))
        raise Invalid(f"{ast.unparse(node)[:60]} is not defined here")

    def _argument(self, node: ast.expr) -> object:
        match node:
            case ast.List(elts=items):
                return [self._argument(item) for item in items]
            case ast.Constant(value=str(word)):
                return word
            case ast.Name(id=name) if name in self.names:
                return self.names[name]
        low, high = self._number(node)
        require(low == high, "the argument of a definition must be rational")
        return low


def _parse(text: object) -> ast.expr:
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise Invalid(f"a formula must be text of at most {MAX_LENGTH:,} characters")
    return ast.parse(text.strip(), mode="eval").body
