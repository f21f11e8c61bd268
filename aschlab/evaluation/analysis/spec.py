"""One entry of a study's `analysis:`: what to estimate, compare, test and draw."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from aschlab.core.errors import Key
from aschlab.core.spec import Spec
from aschlab.evaluation.analysis.formula import Formula, parse_formula

Label = bool | int | float | str
TestName = Literal["chi_square", "anova", "shapiro", "levene", "welch", "games_howell", "pearson"]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Columns = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=str | list[str])]
Labels = Annotated[
    list[Label], Field(min_length=1), BeforeValidator(_listed, json_schema_input_type=Label | list[Label])
]


def same_label(first: object, second: object) -> bool:
    """Whether two labels name one level. A CSV file's cells are text, so 2 matches "2" and true "True"."""
    if isinstance(first, str) == isinstance(second, str):
        return isinstance(first, bool) == isinstance(second, bool) and (first == second) is True
    text, other = (first, second) if isinstance(first, str) else (second, first)
    if isinstance(other, bool):
        return str(text).strip().casefold() == str(other).casefold()
    try:
        return isinstance(other, int | float) and math.isclose(float(str(text)), other, rel_tol=1e-12)
    except ValueError:
        return False


class Reference(Spec):
    """A result from elsewhere, shown beside ours. Rates are fractions."""

    value: Annotated[float | str | None, Field(union_mode="left_to_right")] = None
    """The rate, mean or median. With `rows`, the column that holds each person's value."""

    rows: str | Annotated[list[dict[str, Any]], Field(min_length=1)] | None = None
    """For `human`: a file of people's own rows, or the rows themselves, matched on the `by` columns."""

    source: str = ""
    """Where it was published."""

    label: str | None = None
    """Whose result it is, such as a model's name."""

    n: int | None = Field(None, gt=0)
    """How many people or trials it rests on."""

    group: dict[str, Label] = Field(default_factory=dict)
    """The group that it belongs to, as `by` column: label. Without it, it stands beside every group."""

    iqr: float | None = Field(None, ge=0)
    """The interquartile range that goes with a median."""

    curve: list[tuple[float, float]] | None = Field(None, min_length=1)
    """Points [x, y] to draw on a curve or survival figure. x need not be one of the study's levels."""

    distribution: list[tuple[float, float]] | None = Field(None, min_length=1)
    """Pairs [value, count], for a distribution or survival figure. People's also fill `likeness`."""

    note: str = ""
    """What a reader must know before comparing, such as "a different task: compare direction only"."""

    @model_validator(mode="after")
    def _holds_a_result(self) -> Self:
        if self.rows is not None and not isinstance(self.value, str):
            raise ValueError("`rows` needs `value`: the name of the column that holds the values.")
        if self.rows is None and isinstance(self.value, str):
            raise ValueError(
                f"`value` is {self.value!r}. Write a number, or give the `rows` with that column."
            )
        if any(count < 0 for _, count in self.distribution or []):
            raise ValueError("A `distribution` cannot have a negative count.")
        if self.value is None and self.curve is None and self.distribution is None:
            raise ValueError("A reference needs a `value`, a `curve` or a `distribution`.")
        return self

    def fits(self, group: Mapping[Any, Any]) -> bool:
        """Whether it belongs beside a group, given as column -> label (a row of `estimates` will do)."""
        return all(same_label(group[name], label) for name, label in self.group.items() if name in group)


class Test(Spec):
    """A classical test. A bare name stands for `{test: NAME}`."""

    __test__ = False  # not a test case, whatever pytest makes of the name

    test: TestName
    """`chi_square`; `anova` (one or two ways, with partial eta squared); `shapiro` and `levene` (its
    assumptions); `welch` (Welch's ANOVA); `games_howell` (all pairs); `pearson` (how consistent the items
    are across groups, or the correlation with the measure named by `against`)."""

    by: Columns | None = None
    """The columns whose groups are compared. Default: the entry's `by`, less those in `within`."""

    within: Columns = Field(default_factory=list)
    """Repeat the test for each level of these columns."""

    unit: Literal["row", "trial", "item"] | None = None
    """What to take as one independent observation, as a paper did; the rows in it are averaged. Without it,
    the test allows for the entry's clusters."""

    against: str | None = None
    """For `pearson`: a second measure to correlate with."""

    @model_validator(mode="after")
    def _fits_its_test(self) -> Self:
        if self.against is not None and self.test != "pearson":
            raise ValueError("Only `pearson` takes `against`.")
        if self.test == "chi_square" and self.unit not in (None, "row"):
            raise ValueError("`chi_square` counts rows. To count trials, test a trial-level measure.")
        if self.test == "pearson" and self.against is None and self.unit not in (None, "item"):
            raise ValueError("`pearson` across groups pairs items. Leave `unit` out, or give `against`.")
        return self


def _named_tests(value: Any) -> Any:
    return [{"test": test} if isinstance(test, str) else test for test in _listed(value)]


References = Annotated[
    list[Reference], BeforeValidator(_listed, json_schema_input_type=Reference | list[Reference])
]
Tests = Annotated[
    list[Test], BeforeValidator(_named_tests, json_schema_input_type=TestName | Test | list[TestName | Test])
]


class Analysis(Spec):
    """Estimates of one measure by group, or a regression."""

    measure: str = ""
    """The measure's name."""

    regress: str | None = None
    """In place of `measure`, a formula such as "y ~ a * b + item.age". It is fitted within each group of
    `by`, and `control` sets the reference levels."""

    family: Literal["linear", "logit"] = "linear"
    """With `regress`: the kind of model."""

    weight: str | None = None
    """With `regress`: the column or measure that holds each row's weight."""

    title: str | None = None
    """A heading for the tables and the figure."""

    note: str = ""
    """What the result means. It stands under the heading, and after a `headline` result."""

    by: Columns = Field(default_factory=list)
    """The columns that make the groups: factors, `values`, `item`, `item.COLUMN`, `seat`, loop names and the
    measure's other row columns."""

    where: dict[str, Labels] = Field(default_factory=dict)
    """Keep only the rows whose column holds this label, or one of these. Groups follow this order."""

    given: dict[str, Labels] = Field(default_factory=dict)
    """Keep only the items for which something held in another cell: factors name the cell, and measures say
    what must hold there."""

    control: dict[str, Label] = Field(default_factory=dict)
    """The group that the others are compared with, as `by` column: label. The comparison is made within
    each level of the `by` columns that it leaves out."""

    rank: str | None = None
    """A `by` column whose levels are ranked by their estimates, within each level of the other columns."""

    statistic: Literal["mean", "median", "sd"] = "mean"
    """The mean of true and false is a rate. A measure that holds text gives the share of each value. `sd` is
    the standard deviation of a group's rows."""

    rating: str | None = None
    """A column whose levels get Bradley-Terry strengths, from the measure of seats that met in a game."""

    reliability: str | None = None
    """A column whose levels are the questions of a scale, for Cronbach's alpha."""

    share: bool | None = None
    """Whether the measure's numbers can never leave [0, 1], so that their interval stays inside too.
    Default: true for `facts`, `consistency` and expectations that all lie in [0, 1], else false."""

    cluster: Columns = Field(default_factory=list)
    """The columns whose combinations are independent of one another. Default: `item` when there are
    several items, else `trial`."""

    crossed: Columns = Field(default_factory=list)
    """Two columns whose levels are both samples, such as names and sentences: two-way clustering."""

    censored: str | None = None
    """A measure that is true where the value is only a lower bound: Kaplan-Meier estimates."""

    lasted: str | None = None
    """With `censored`: the measure that says how far each row got, where the entry's own is true or false,
    or is missing in censored rows."""

    event: str | None = None
    """With `censored`: what a row did when it ended, such as "settled". The measure is then the time until
    that, and the report counts the rows in which it happened."""

    equivalent: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """Test that each difference lies within this margin of 0. For a rate it is a fraction."""

    chance: float | str | None = None
    """What guessing would give: a number, or the name of a measure that holds each row's chance level.
    It is shown beside the estimate and tested against."""

    truth: float | None = None
    """The right answer. A group whose median is the truth with an IQR of 0 is flagged as hyper-accurate."""

    tests: Tests = Field(default_factory=list)
    """Classical tests, each a name or a mapping."""

    figure: Literal["intervals", "curve", "survival", "distribution", "heatmap", "bubble", "none"] | None = (
        None
    )
    """The figure to draw. Default: one that suits the groups."""

    headline: bool | dict[str, Label] = False
    """Put this entry on the radar and in the table that compares studies: `true` for each group but the
    control, or one group as `by` column: label."""

    mechanical: bool = False
    """The effect follows from the design, as a tournament's scores do. The placebo check leaves it out."""

    rival: str | None = None
    """Another explanation of the main effect, such as "mere repetition", for which this entry's `control`
    stands. The report's lead says whether the effect goes beyond it."""

    human: References = Field(default_factory=list)
    """What people did."""

    published: References = Field(default_factory=list)
    """What other models did in published work."""

    @model_validator(mode="before")
    @classmethod
    def _takes_its_measure_from_the_formula(cls, entry: Any) -> Any:
        if isinstance(entry, dict) and isinstance(entry.get("regress"), str):
            with suppress(ValueError):  # reported at `regress`
                return {"measure": parse_formula(entry["regress"]).outcome} | entry
        return entry

    @field_validator("regress")
    @classmethod
    def _is_a_formula(cls, text: str | None) -> str | None:
        if text is not None:
            parse_formula(text)
        return text

    @field_validator("crossed")
    @classmethod
    def _names_two(cls, columns: list[str]) -> list[str]:
        if len(columns) not in (0, 2):
            raise ValueError("`crossed` takes two columns, such as [item.name, item.sentence].")
        return columns

    @field_validator("by", "cluster", "crossed")
    @classmethod
    def _each_once(cls, columns: list[str]) -> list[str]:
        if repeated := [name for name in columns if columns.count(name) > 1]:
            raise ValueError(f"'{repeated[0]}' is listed twice.")
        return columns

    @property
    def formula(self) -> Formula | None:
        return None if self.regress is None else parse_formula(self.regress)

    @model_validator(mode="after")
    def _has_keys_that_go_together(self) -> Self:
        if "measure" not in self.model_fields_set:
            raise ValueError("An entry needs a `measure`, or a formula under `regress`.")
        if self.crossed and self.cluster:
            raise ValueError("Give `cluster` or `crossed`, not both.")
        if any(reference.rows is not None for reference in self.published):
            raise ValueError("`rows` holds people's answers. Put it under `human`.")
        if self.rival and (self.regress or not self.control):
            raise ValueError("`rival` needs a `measure` and the `control` that stands for it.")
        if (self.lasted or self.event) and not self.censored:
            raise ValueError(f"`{'lasted' if self.lasted else 'event'}` goes with `censored`.")
        if self.censored and (self.chance is not None or self.tests):
            raise ValueError("`chance` and `tests` would take lower bounds for values. Leave them out.")
        if (formula := self.formula) is None:
            if self.family != "linear" or self.weight:
                raise ValueError("`family` and `weight` go with `regress`.")
            if self.equivalent and not (
                self.control or any(one.rows or one.distribution for one in self.human)
            ):
                raise ValueError("`equivalent` needs a `control`, or people's `rows` or `distribution`.")
            return self
        if self.measure != formula.outcome:
            raise ValueError("`regress` stands in place of `measure`. Leave out `measure`.")
        for key in (
            "statistic",
            "censored",
            "chance",
            "truth",
            "tests",
            "human",
            "published",
            "rating",
            "reliability",
        ):
            if getattr(self, key) not in (None, [], "mean"):
                raise ValueError(f"`{key}` does not go with `regress`. Give it an entry of its own.")
        if self.figure not in (None, "intervals", "none"):
            raise ValueError("A regression's `figure` is `intervals` or `none`.")
        if stray := [name for name in self.control if name not in formula.columns]:
            raise ValueError(f"`control` names '{stray[0]}', which is not in the formula.")
        if both := [name for name in self.by if name in formula.columns]:
            raise ValueError(f"'{both[0]}' is in both `by` and the formula. Leave it out of one.")
        return self

    @model_validator(mode="after")
    def _names_its_own_groups(self) -> Self:
        named = {
            "control": {} if self.regress else self.control,
            "headline": self.headline if self.headline is not True else {},
        }
        for key, group in named.items():
            # `model` needs no listing: it is added to `by` whenever there are several.
            if stray := [name for name in group or {} if name not in (*self.by, "model")]:
                raise ValueError(f"`{key}` names '{stray[0]}', which is not in `by`. Add it there.")
        if self.rank is not None and self.rank not in self.by:
            raise ValueError(f"`rank` names '{self.rank}', which is not in `by`. Add it there.")
        if self.chance is not None and self.statistic != "mean":
            raise ValueError(f"`chance` is compared with a mean. Leave out `statistic: {self.statistic}`.")
        if self.statistic == "sd" and (
            self.censored or self.tests or any(one.rows or one.distribution for one in self.human)
        ):
            raise ValueError("`statistic: sd` takes no `censored` or `tests`, and of people only a `value`.")
        if self.censored and (self.rating or self.reliability):
            raise ValueError("`rating` and `reliability` would take lower bounds for values.")
        if self.reliability in self.by:
            raise ValueError(f"`reliability` pools the levels of '{self.reliability}'. Take it out of `by`.")
        if self.truth is not None and self.statistic != "median":
            raise ValueError("`truth` is compared with a median. Add `statistic: median`.")
        return self

    def tests_something(self) -> bool:
        return bool(self.control or self.regress or self.chance is not None)

    def measures(self) -> list[tuple[Key, str]]:
        """Every measure that it names, with the key path inside the entry."""
        named: list[tuple[Key, object]] = [
            (("regress" if self.regress else "measure",), self.measure),
            (("chance",), self.chance),
            (("censored",), self.censored),
            (("lasted",), self.lasted),
        ]
        named += [(("tests", index, "against"), test.against) for index, test in enumerate(self.tests)]
        return [(key, name) for key, name in named if isinstance(name, str)]

    def columns(self) -> list[tuple[Key, str]]:
        """Every column that it uses, with the key path inside the entry."""
        lists: list[tuple[Key, list[str]]] = [
            ((key,), getattr(self, key)) for key in ("by", "cluster", "crossed")
        ]
        for index, test in enumerate(self.tests):
            lists += [(("tests", index, "by"), test.by or []), (("tests", index, "within"), test.within)]
        listed = [((*key, index), name) for key, names in lists for index, name in enumerate(names)]
        listed += [(("reliability",), self.reliability)] if self.reliability else []
        return listed + list(dict.fromkeys((key, name) for key, name, _ in self.levels()))

    def columns_or_measures(self) -> list[tuple[Key, str]]:
        """Every name that may be either a column or a measure, with the key path inside the entry."""
        named: list[tuple[Key, str]] = [(("given", name), name) for name in self.given]
        named += [(("regress",), name) for name in self.formula.columns] if self.formula else []
        return named + [((key,), name) for key in ("weight", "rating") if (name := getattr(self, key))]

    def levels(self) -> list[tuple[Key, str, Label]]:
        """Every (key path, column, label) that it names. Compare labels with `same_label`."""
        kept: list[tuple[Key, str, Label]] = [
            (("where", name), name, label) for name, labels in self.where.items() for label in labels
        ]
        return kept + [
            ((*key, name), name, label) for key, group in self._groups() for name, label in group.items()
        ]

    def _groups(self) -> Iterator[tuple[Key, dict[str, Label]]]:
        yield ("control",), self.control
        if isinstance(self.headline, dict):
            yield ("headline",), self.headline
        for key, references in (("human", self.human), ("published", self.published)):
            for index, reference in enumerate(references):
                yield (key, index, "group"), reference.group
