"""Writes rates and costs, in one way for the terminal, the checks and the report."""


def percent(rate: float) -> str:
    """A fraction as a percentage, which is never rounded to 0 or 100."""
    if 1e-12 < rate < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= rate < 1 - 1e-12 else f"{100 * rate:z.1f}%".replace("-", "−")


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}" if cost >= 5e-5 else "<$0.0001"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
