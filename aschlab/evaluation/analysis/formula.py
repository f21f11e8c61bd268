"""Reads a regression formula such as "y ~ a * b + item.age". No part of it is ever run as code."""

import re
from dataclasses import dataclass

_TOKEN = re.compile(r"[^\W\d][\w.]*|\d+|\*\*|\S")
_NAME = re.compile(r"[^\W\d][\w.]*")
_ADVICE = "Join columns with +, *, : and brackets, as in y ~ a * b + C(size) + log(x) + I(x**2)."
_MOST_TERMS = 64
_MOST_TOKENS = 200


@dataclass(frozen=True)
class Predictor:
    column: str
    function: str = ""
    """`C` for categories, `log`, `I` for a power, or nothing."""
    power: int = 1

    def __str__(self) -> str:
        inner = f"{self.column} ** {self.power}" if self.function == "I" else self.column
        return f"{self.function}({inner})" if self.function else inner


Term = tuple[Predictor, ...]
"""The predictors that are multiplied. The intercept has none."""


@dataclass(frozen=True)
class Formula:
    outcome: str
    terms: list[Term]
    """The intercept first, then main effects, then interactions."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(predictor.column for term in self.terms for predictor in term))


def parse_formula(text: str) -> Formula:
    """Read a formula, or raise ValueError with what is wrong and how to write it."""
    outcome, tilde, rest = (part.strip() for part in text.partition("~"))
    if not tilde or not _NAME.fullmatch(outcome):
        raise ValueError("A formula begins with one measure's name and ~, as in y ~ a * b.")
    reader = _Reader(_TOKEN.findall(rest))
    if len(reader.tokens) > _MOST_TOKENS:
        raise ValueError("The formula is too long.")
    terms = reader.sum([()])
    reader.expect("")
    formula = Formula(outcome, sorted(terms, key=len))
    if not terms:
        raise ValueError(f"The formula has no terms. {_ADVICE}")
    if outcome in formula.columns:
        raise ValueError(f"'{outcome}' stands on both sides of ~.")
    return formula


class _Reader:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens

    def accept(self, *wanted: str) -> str:
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in wanted else ""

    def expect(self, pattern: str) -> str:
        token = self.tokens.pop(0) if self.tokens else ""
        if not re.fullmatch(pattern, token):
            problem = f"cannot have '{token}' there" if token else "ends too early"
            raise ValueError(f"The formula {problem}. {_ADVICE}")
        return token

    def sum(self, terms: list[Term]) -> list[Term]:
        sign = self.accept("-") or "+"
        while sign:
            constant = self.accept("0", "1")
            found = [()] if constant else self.product()
            if (sign == "+") != (constant == "0"):
                terms = _distinct([*terms, *found])
            else:
                terms = [term for term in terms if set(term) not in map(set, found)]
            sign = self.accept("+", "-")
        return terms

    def product(self) -> list[Term]:
        terms = self.interaction()
        while self.accept("*"):
            others = self.interaction()
            terms = _distinct([*terms, *others, *_crossed(terms, others)])
        return terms

    def interaction(self) -> list[Term]:
        terms = self.atom()
        while self.accept(":"):
            terms = _distinct(_crossed(terms, self.atom()))
        return terms

    def atom(self) -> list[Term]:
        if self.accept("("):
            terms = self.sum([])
        else:
            name = self.expect(_NAME.pattern)
            if not self.accept("("):
                return [(Predictor(name),)]
            if name not in ("C", "log", "I"):
                raise ValueError(f"A formula has no function '{name}'. {_ADVICE}")
            column, power = self.expect(_NAME.pattern), 1
            if name == "I":
                self.expect(r"\*\*|\^")
                power = int(self.expect("[2-9]"))
            terms = [(Predictor(column, name, power),)]
        self.expect(r"\)")
        return terms


def _crossed(first: list[Term], second: list[Term]) -> list[Term]:
    return [tuple(dict.fromkeys(one + other)) for one in first for other in second]


def _distinct(terms: list[Term]) -> list[Term]:
    known: dict[frozenset[Predictor], Term] = {}
    for term in terms:
        known.setdefault(frozenset(term), term)
    if len(known) > _MOST_TERMS:
        raise ValueError(f"The formula has more than {_MOST_TERMS} terms.")
    return list(known.values())
