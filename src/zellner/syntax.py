"""Parse the expressions that users type into plain trees. Nothing here or downstream runs them as code."""

import ast
import re
import unicodedata
import warnings
from dataclasses import dataclass
from math import isfinite

from zellner.errors import FormulaError, quoted

MAX_LENGTH = 20_000
MAX_DEPTH = 200
RESERVED = ("Intercept", "sigma", "sigma2", "g", "slopes")  # A column of such a name keeps its back-ticks.

# Any non-ASCII character but a space counts as a letter: `\w` misses the vowel signs of Hindi and Thai.
NAME_CHARACTER = r"(?:[\w.]|[^\s\x00-\x7f])"
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_ATOM = re.compile(
    rf"""`(?P<ticked>(?:\\.|[^`\\])+)`
    | (?P<text>"[^"]*"|'[^']*')
    | (?P<number>{_NUMBER})(?!{NAME_CHARACTER})
    | (?P<name>{NAME_CHARACTER}+)""",
    re.VERBOSE | re.DOTALL,
)
_SYMBOLS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.USub: "-", ast.UAdd: "+"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


@dataclass(frozen=True)
class Name:
    text: str


@dataclass(frozen=True)
class Call:
    """A function or an operator, applied. A chain such as `a < b < c` is `&` applied to its comparisons."""

    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[tuple[str, "Node"], ...] = ()


Node = Name | Call | float | str


def normalise(text: str) -> str:
    """One spelling for names and levels that look alike: composed accents, and single spaces inside only."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def untick(text: str) -> str:
    return normalise(re.sub(r"\\([`\\])", r"\1", text))


def tick(name: str) -> str:
    return "`" + re.sub(r"([`\\])", r"\\\1", name) + "`"


def names_in(text: str) -> list[str]:
    """Every name in a formula but those of functions."""
    atoms = (atom for atom in _ATOM.finditer(text) if atom.lastgroup in ("name", "ticked"))
    return [untick(atom[str(atom.lastgroup)]) for atom in atoms if not text.startswith("(", atom.end())]


def parse(text: str) -> Node:
    """Python's parser sees only operators and placeholders; the user's words never reach it."""
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"{quoted(text)} is longer than the limit of {MAX_LENGTH:,} characters.")
    atoms: dict[str, Node] = {}

    def placeholder(match: re.Match[str]) -> str:
        key, found = f"_{len(atoms)}", match[str(match.lastgroup)]
        if match.lastgroup == "number":
            if not isfinite(float(found)):
                raise FormulaError(f"The number {quoted(found)} is too large.")
            atoms[key] = float(found)
        elif match.lastgroup == "text":
            atoms[key] = normalise(found[1:-1])
        else:
            atoms[key] = Name(untick(found))
        return f" {key} "

    skeleton = _ATOM.sub(placeholder, text).replace("^", "**").replace("&", " and ").replace("|", " or ")
    skeleton = " ".join(skeleton.split())
    try:
        if re.search(r"[#'\"]", skeleton):
            raise SyntaxError
        with warnings.catch_warnings(action="ignore"):
            return _convert(ast.parse(skeleton, mode="eval").body, atoms, 0)
    except (RecursionError, MemoryError):
        raise FormulaError(f"{quoted(text)} nests deeper than the limit of {MAX_DEPTH} operations.") from None
    except (SyntaxError, ValueError, KeyError):
        raise FormulaError(
            f"Cannot read {quoted(text)}. Check its brackets and operators, "
            "and put a name with spaces or symbols in back-ticks."
        ) from None


def _convert(node: ast.expr, atoms: dict[str, Node], depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise RecursionError

    def each(*nodes: ast.expr) -> tuple[Node, ...]:
        return tuple(_convert(child, atoms, depth + 1) for child in nodes)

    def word(key: str | None) -> str:
        atom = atoms[str(key)]
        if not isinstance(atom, Name):
            raise SyntaxError
        return atom.text

    match node:
        case ast.Name(id=key):
            return atoms[key]
        case ast.UnaryOp(op=op, operand=operand):
            (value,) = each(operand)
            symbol = _SYMBOLS[type(op)]
            if symbol == "+":
                return value
            return -value if isinstance(value, float) else Call(symbol, (value,))
        case ast.BinOp(left=left, op=op, right=right):
            return Call(_SYMBOLS[type(op)], each(left, right))
        case ast.BoolOp(op=op, values=values):
            return Call("&" if isinstance(op, ast.And) else "|", each(*values))
        case ast.Compare(left=left, ops=ops, comparators=rest):
            sides = each(left, *rest)
            links = tuple(Call(_SYMBOLS[type(op)], sides[i : i + 2]) for i, op in enumerate(ops))
            return links[0] if len(links) == 1 else Call("&", links)
        case ast.Call(func=ast.Name(id=key), args=arguments, keywords=keywords) if word(key)[:1].isalpha():
            return Call(word(key), each(*arguments), tuple((word(k.arg), each(k.value)[0]) for k in keywords))
    raise SyntaxError


_PRECEDENCE = {"|": -1, "&": 0, **dict.fromkeys(COMPARISONS, 1), "+": 2, "-": 2, "*": 3, "/": 3, "^": 5}


def spell(node: Node, surrounding: int = -1) -> str:
    """The text of a tree, in one standard spelling."""
    if isinstance(node, Name):
        bare = _ATOM.fullmatch(node.text)
        return node.text if bare and bare.lastgroup == "name" and node.text != "." else tick(node.text)
    if isinstance(node, str):
        return f'"{node}"'
    if isinstance(node, float):
        return f"({node:.15g})" if node < 0 and surrounding > 5 else f"{node:.15g}"
    if node.function not in _PRECEDENCE:
        keywords = [f"{name}={spell(value)}" for name, value in node.keywords]
        return f"{node.function}({', '.join([*map(spell, node.arguments), *keywords])})"
    if len(node.arguments) == 1:
        rank, text = 4, "-" + spell(node.arguments[0], 4)
    else:
        rank = _PRECEDENCE[node.function]
        first, *rest = node.arguments
        sides = [spell(first, rank + (node.function == "^")), *(spell(side, rank + 1) for side in rest)]
        text = ("^" if node.function == "^" else f" {node.function} ").join(sides)
    return f"({text})" if rank < surrounding else text
