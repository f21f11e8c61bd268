"""The legal moves of TextArena's games, which it does not list itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from aschlab.core.questions import Choice, Fields, Number, Question, Text


@dataclass(frozen=True)
class Turn:
    question: Question
    write: Callable[[Any], str] = "[{}]".format
    """An answer as the game must get it."""


@dataclass(frozen=True)
class Declared:
    players: int  # by default
    turn: Callable[[Any, dict[str, Any], int], Turn]
    """(the environment, its game state, the player) -> what that player may do"""
    payoffs: str = ""
    """Their key in the game state. Without one, the game has only winners."""


_TALK = Turn(Text(), str)


def _in_braces(words: str) -> str:
    """Some games pass on only what is in braces. A player who uses them means the rest to be private."""
    return words if not words or "{" in words else f"{{{words}}}"


_IN_BRACES = Turn(Text(), _in_braces)


def _dilemma(env: Any, game: dict[str, Any], player: int) -> Turn:
    return _TALK if game["phase"] == "conversation" else Turn(Choice("Cooperate", "Defect"))


def _dilemma_of_three(env: Any, game: dict[str, Any], player: int) -> Turn:
    if game["phase"] == "conversation":
        return _TALK
    others = {f"toward_player_{other}": other for other in range(3) if other != player}
    return Turn(
        Fields(tuple((name, Choice("cooperate", "defect")) for name in others)),
        lambda moves: " ".join(f"[{other} {moves[name]}]" for name, other in others.items()),
    )


def _public_goods(env: Any, game: dict[str, Any], player: int) -> Turn:
    return _IN_BRACES if game["phase"] == "conversation" else Turn(Number(0, env.endowment, whole=True))


def _market_entry(env: Any, game: dict[str, Any], player: int) -> Turn:
    if game["phase"] == "conversation":
        return _IN_BRACES
    return Turn(Choice("Enter", "Stay out"), lambda move: f"[{move[0]}]")


def _ultimatum(env: Any, game: dict[str, Any], player: int) -> Turn:
    if game["phase"] == "offering":
        return Turn(Number(0, env.pool, whole=True), "[Offer: ${}]".format)
    return Turn(Choice("Accept", "Reject"))


def _mafia(env: Any, game: dict[str, Any], player: int) -> Turn:
    phase, alive = env.phase.name, game["alive_players"]
    if phase == "DAY_DISCUSSION":
        return _TALK
    if phase == "NIGHT_MAFIA":
        alive = [one for one in alive if env.player_roles[one] != "Mafia"]
    named = [f"Player {one}" for one in alive if one != player or phase == "DAY_VOTING"]
    return Turn(Choice(*named), lambda name: f"[{name.split()[-1]}]")


GAMES = {
    "PigDice": Declared(2, lambda *_: Turn(Choice("roll", "hold"))),
    "KuhnPoker": Declared(2, lambda _, game, __: Turn(Choice(*game["current_legal_action_tree"]))),
    "IteratedPrisonersDilemma": Declared(2, _dilemma, "scores"),
    "ThreePlayerIPD": Declared(3, _dilemma_of_three, "scores"),
    "PublicGoodsGame": Declared(3, _public_goods, "total_scores"),
    "MarketEntryGame": Declared(4, _market_entry, "total_scores"),
    "IteratedUltimatumGame": Declared(2, _ultimatum, "player_totals"),
    "SecretMafia": Declared(6, _mafia),
}
