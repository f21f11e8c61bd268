"""What a run is expected to take, and the most that it can."""

from dataclasses import dataclass, field
from typing import Any

from aschlab.core.amounts import dollars
from aschlab.core.journal import Call
from aschlab.models.backend import Need
from aschlab.models.catalog import TIERS
from aschlab.models.gateway.prefixes import Reuse
from aschlab.models.spec import ModelSpec


@dataclass
class Usage:
    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    cost: float | None = 0.0  # with nothing cached
    saved_by_cache: float = 0.0

    @property
    def cached_cost(self) -> float | None:
        return None if self.cost is None else self.cost - self.saved_by_cache

    def add(self, call: Call, times: float, longer: float = 1, saved_by_cache: float = 0.0) -> None:
        """Count a call so many times, with a prompt that is `longer` by this factor."""
        self.calls += times
        self.saved_by_cache += times * longer * saved_by_cache
        self.input_tokens += times * longer * (call.input_tokens or 0)
        self.output_tokens += times * (call.output_tokens or 0)
        self.cost = None if call.cost is None or self.cost is None else self.cost + times * longer * call.cost


@dataclass
class Forecast:
    """What a run is expected to take, scaled up from a sample. Random answers decide how loops end."""

    cells: int
    items: int
    repetitions: int
    trials: int
    usage: dict[str, Usage] = field(default_factory=dict)
    most: dict[str, Usage] = field(default_factory=dict)  # if no `until` ends a loop early
    measuring: dict[str, Usage] = field(default_factory=dict)  # the part of `usage` that measures make
    needs: dict[ModelSpec, set[Need]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    runs_code: list[str] = field(default_factory=list)
    servers: list[str] = field(default_factory=list)  # the commands and addresses of MCP servers
    tool_calls: bool = False  # models may call tools, which random answers never do
    remote: set[str] = field(default_factory=set)  # specs of unknown price that are not on this machine
    seats_a_person: bool = False
    answers_in_a_trial: float = 0.0
    reuse: Reuse = field(default_factory=Reuse)

    @property
    def calls(self) -> int:
        return _calls(self.usage)

    @property
    def most_calls(self) -> int:
        return max(self.calls, _calls(self.most))

    @property
    def cost(self) -> float | None:
        """US dollars, allowing for what the services' caches will hold."""
        uncached = self.uncached_cost
        return uncached and uncached - sum(usage.saved_by_cache for usage in self.usage.values())

    @property
    def uncached_cost(self) -> float | None:
        return _cost(self.usage, {})

    @property
    def most_cost(self) -> float | None:
        return _cost(self.most, {})

    @property
    def batch_cost(self) -> float | None:
        """The cost with --batch. None if it is unknown, or if no model takes batches."""
        return _cost(self.usage, shares) if (shares := self.batch_shares()) else None

    def batch_shares(self) -> dict[str, float]:
        """For each model that takes batches, the part of its cost that is left with them."""
        return {one.spec: TIERS["batch"] / TIERS.get(one.tier, 1) for one in self.needs if one.takes_batches}

    def __repr__(self) -> str:
        return f"<Forecast: {self.trials:,} trials, about {self.calls:,} calls, cost {dollars(self.cost)}>"

    def as_dict(self) -> dict[str, Any]:
        """The forecast as `aschlab check --json` prints it."""
        counted = ("calls", "input_tokens", "output_tokens")
        models = {
            spec: {key: round(getattr(usage, key)) for key in counted} | {"cost": usage.cached_cost}
            for spec, usage in self.usage.items()
        }
        totals = {key: sum(usage[key] or 0 for usage in models.values()) for key in counted}
        design = {key: getattr(self, key) for key in ("cells", "items", "repetitions", "trials")}
        tokens = totals["input_tokens"] + totals["output_tokens"]
        more = {"cost": self.cost, "models": models, "warnings": self.warnings, "runs_code": self.runs_code}
        more |= {"mcp_servers": self.servers} if self.servers else {}
        bounds = {
            key: getattr(self, key) for key in ("most_calls", "most_cost", "batch_cost", "uncached_cost")
        }
        bounds["most_calls"] = (
            max(self.most_calls, totals["calls"]) if self.most_calls > self.calls else totals["calls"]
        )
        return design | totals | {"tokens": tokens} | bounds | more


def _calls(usages: dict[str, Usage]) -> int:
    return round(sum(usage.calls for usage in usages.values()))


def _cost(usages: dict[str, Usage], shares: dict[str, float]) -> float | None:
    if any(usage.cost is None for usage in usages.values()):
        return None
    return sum((usage.cost or 0.0) * shares.get(spec, 1) for spec, usage in usages.items())
