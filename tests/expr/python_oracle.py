"""Prints Python's answer to each line of a file of expressions, for properties_test.cpp.

An answer is "error", or a value's type and text. "skip" stands for the cases that
docs/expressions.md lists as differences, such as an integer past 64 bits along the way.
"""

import ast
import math
import sys
import warnings


class DifferenceError(Exception):
    pass


def checked(value: object) -> object:
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise DifferenceError
    if isinstance(value, complex) or (isinstance(value, float) and math.isnan(value)):
        raise DifferenceError
    return value


class CheckEveryStep(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Call):
            return ast.Call(ast.Name("checked", ast.Load()), [node], [])
        return node


def answer(text: str) -> str:
    names = {**vars(math), "pow": pow, "math": math, "checked": checked, "a": 6, "b": -5, "c": 0.75}
    try:
        tree = ast.fix_missing_locations(CheckEveryStep().visit(ast.parse(text, mode="eval")))
        value = eval(compile(tree, "expression", "eval"), names)
    except DifferenceError:
        return "skip"
    except (ArithmeticError, IndexError, SyntaxError, TypeError, ValueError):
        return "error"
    items = value if isinstance(value, list | tuple | range) else [value]
    return "".join(f"{type(item).__name__}:{item} " for item in items)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with open(sys.argv[1], encoding="utf-8") as lines:
        for line in lines:
            print(answer(line.strip()))
