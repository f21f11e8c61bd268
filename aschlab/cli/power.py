"""`aschlab power`: how many items and repetitions a study needs."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aschlab.core.errors import InputError

if TYPE_CHECKING:
    from aschlab.evaluation.power import Effect


def power(
    pilot: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A pilot run, which gives the effects and variances."),
    ] = None,
    effect: Annotated[
        float | None, typer.Option(help="The difference to detect. With a pilot, it replaces the pilot's.")
    ] = None,
    baseline: Annotated[
        float | None, typer.Option(help="For rates: the control's rate, as a fraction.")
    ] = None,
    sd: Annotated[float | None, typer.Option(help="For means: one value's standard deviation.")] = None,
    item_share: Annotated[
        float | None,
        typer.Option(help="The share of the variance that lies between items.", show_default="0.5"),
    ] = None,
    item_correlation: Annotated[
        float | None,
        typer.Option(help="How alike an item's levels are in the two groups.", show_default="0.5"),
    ] = None,
    between: Annotated[
        bool, typer.Option("--between", help="Each item meets only one of the two groups.")
    ] = False,
    target: Annotated[float, typer.Option("--power", help="The chance of detecting the effect.")] = 0.8,
    alpha: Annotated[float, typer.Option(help="The significance level.")] = 0.05,
) -> None:
    """Say how many items and repetitions are needed, from a pilot run or a stated effect."""
    from aschlab.evaluation.power import stated

    given = {"baseline": baseline, "sd": sd, "item_share": item_share, "item_correlation": item_correlation}
    assumed = {name: value for name, value in given.items() if value is not None}
    if pilot is not None:
        if assumed or between:
            option = next(iter(assumed), "between").replace("_", "-")
            raise InputError(f"The pilot gives the variances. Leave out --{option}, or the pilot.")
        effects, caveat = _from_pilot(pilot, effect)
    elif effect is None or (baseline is None) == (sd is None):
        raise InputError(
            "Name a pilot run, or give --effect with either --baseline (for rates) or --sd (for means): "
            "aschlab power --effect 0.15 --baseline 0.2"
        )
    else:
        assumed = {"item_share": 0.5, "item_correlation": 0.5} | assumed
        effects = [replace(stated(effect, between=between, **assumed), title="The stated effect")]
        pairing = f"each meets both groups, with levels that correlate at {assumed['item_correlation']:g}"
        caveat = (
            f"This assumes that {assumed['item_share']:.0%} of the variance lies between items, and that "
            f"{'each meets one group' if between else pairing}. A pilot run measures the variances."
        )
    blocks = [_advice(one, target, alpha) for one in effects]
    typer.echo("\n\n".join([f"For {target:.0%} power at alpha = {alpha:g}, two-sided:", *blocks, caveat]))


def _from_pilot(pilot: Path, difference: float | None) -> tuple[list["Effect"], str]:
    import aschlab
    from aschlab.evaluation.power import from_pilot

    results = aschlab.open_run(pilot).results
    effects = from_pilot(results)
    if difference is None:
        caveat = (
            "A pilot's effect is a rough guess. Plan with the smallest one that matters to you: --effect."
        )
    elif abs(difference) < float("inf"):
        effects = [replace(one, difference=difference) for one in effects]
        caveat = "The variances come from the pilot."
    else:
        raise InputError("--effect must be a number.")
    if results.provenance.get("dry_run"):
        caveat += " This pilot is a dry run with random answers, so it says nothing about a model."
    return effects, caveat


def _advice(effect: "Effect", target: float, alpha: float) -> str:
    from aschlab.evaluation.power import needed

    designs = needed(effect, target, alpha)
    lines = [effect.title if effect.note else f"{effect.title} (a difference of {effect.difference:+.3g})"]
    if designs.empty:
        reason = "The effect is too small for any study to detect."
        if effect.least_variance:
            reason = "More items cannot show this effect. Add levels of the other `crossed` column."
        lines.append(f"  {effect.note or reason}")
    else:
        lines.append(f"  {'items':>9}  {'repetitions':>11}  {'trials per cell':>15}  {'power':>5}")
        for items, repetitions, trials, reached in designs.itertuples(index=False):
            lines.append(f"  {items:>9,}  {repetitions:>11,}  {trials:>15,}  {reached:>5.0%}")
        if effect.arms > 1:
            lines.append(
                f"  The items are those of the whole study. A group gets 1 in {effect.arms:.3g} of them."
            )
        if effect.family > 1:
            lines.append(f"  This allows for Holm's correction over {effect.family} contrasts.")
        if effect.least_variance:
            lines.append("  This keeps the pilot's levels of the other `crossed` column.")
        elif effect.size > 1:
            lines.append(f"  The items must come in clusters of about {effect.size:.3g}, as the pilot's do.")
        elif effect.repetitions:
            lines.append("  A pilot with two repetitions or more would show what repetitions are worth.")
        if effect.pilot_clusters is not None and effect.pilot_clusters < 10:
            lines.append(
                f"  The variance rests on only {effect.pilot_clusters} clusters, so this may be far off."
            )
    # Titles and notes quote a study's labels, which must not steer the terminal.
    return "\n".join("".join(c if c.isprintable() else repr(c)[1:-1] for c in line) for line in lines)
