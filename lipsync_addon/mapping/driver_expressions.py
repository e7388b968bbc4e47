"""Works out the arithmetic of a driver's expression without running it as Python."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "pow": math.pow,
    "radians": math.radians,
    "degrees": math.degrees,
    "clamp": lambda value, low=0.0, high=1.0: np.minimum(np.maximum(value, low), high),
}


@np.errstate(all="raise", under="ignore")
def calculate(node: ast.expr, names: Mapping[str, Any]) -> Any:
    """The value of an expression of numbers, or of arrays. Anything but plain arithmetic is a ValueError."""

    def apply(function: Callable[..., Any], *arguments: ast.expr) -> Any:
        return 1.0 * function(*(calculate(argument, names) for argument in arguments))

    known: dict[Any, Any] = {"pi": math.pi, **names}
    match node:
        case ast.Constant(value=int(value) | float(value)):
            return float(value)
        case ast.Name(id=name) if name in known:
            return known[name]
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            return apply(_OPERATORS[type(sign)], operand)
        case ast.BinOp(left=left, op=operation, right=right) if type(operation) in _OPERATORS:
            return apply(_OPERATORS[type(operation)], left, right)
        case ast.Compare(left=left, ops=[comparison], comparators=[right]) if type(comparison) in _OPERATORS:
            return apply(_OPERATORS[type(comparison)], left, right)
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return calculate(body if calculate(test, names) else otherwise, names)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _FUNCTIONS:
            return apply(_FUNCTIONS[name], *arguments)
    raise ValueError(ast.dump(node))
