"""The input schema of a study's graph, which Studio shows as a form."""

from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from aschlab.study.design import Design

_MOST_CHOICES = 200  # more make a form's menu useless


def input_form(design: Design) -> type[BaseModel]:
    """Build the schema, with the first trial as its defaults."""

    def one_of(values: list[Any], first: Any, **named: Any) -> tuple[Any, Any]:
        kind = Literal[tuple(values)] if len(values) <= _MOST_CHOICES else str
        return kind, Field(first, **named)

    # By alias, since a factor may be named `model_size` or `copy`, which pydantic keeps for itself.
    fields: dict[str, Any] = {
        f"factor_{n}": one_of(labels, design.cells[0].labels[name], alias=name, title=name)
        for n, (name, labels) in enumerate(design.factors.items())
    }
    return create_model(
        "Trial",
        levels=(create_model("Levels", **fields), Field(design.cells[0].labels)),
        item=one_of(list(design.items), next(iter(design.items))),
        repetition=(int, Field(1, ge=1)),
        model=(str, Field("", description="Replaces the model named subject. `random` replaces them all.")),
        seed=(int, design.seed),
    )
