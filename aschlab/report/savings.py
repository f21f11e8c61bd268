"""Says what caching, batches and an early stop saved."""

from aschlab.core.amounts import dollars
from aschlab.evaluation.analysis.inputs import Results


def looks_in_words(results: Results) -> str:
    if (looks := results.looks) is None:
        return ""
    planned = (
        f"{len(looks.sizes)} looks were planned, after {', '.join(f'{n:,}' for n in looks.sizes)} trials."
    )
    if looks.stopped_at is None:
        return f"{planned} None ended the run early."
    return (
        f"{planned} The run ended at look {looks.stopped_at}, where every headline was past its bound. An "
        "estimate that ends a run early tends to be too large; the headlines' intervals allow for that."
    )


def savings(results: Results) -> str:
    usage, parts = results.usage, []
    for column, what in (("saved_by_cache", "caching"), ("saved_by_tier", "batches or flex")):
        if amount := float(usage[column].sum()) if column in usage else 0.0:
            parts.append(f"{what} {'saved' if amount > 0 else 'cost an extra'} {dollars(abs(amount))}")
    if (looks := results.looks) and looks.stopped_at and not usage.empty:
        more = looks.sizes[-1] / looks.finished - 1
        cost = "" if usage["cost"].isna().any() else f" and {dollars(more * float(usage['cost'].sum()))}"
        parts.append(f"stopping early saved about {more * usage['calls'].sum():,.0f} calls{cost}")
    said = "; ".join(parts)
    return f"{said[0].upper()}{said[1:]}." if said else ""
