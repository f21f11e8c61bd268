"""Takes the YAML game that `game.rules` names into the study, so that its copy and its plan hold it."""

from aschlab.core.errors import Mistake, StudyError
from aschlab.core.spec import copied
from aschlab.files import read_yaml
from aschlab.games import GAMES
from aschlab.study.bundled import FOLDER, bundled_names, find_study
from aschlab.study.document import Document, Origin

_KEY = ("game", "rules")


def replace_rules(document: Document, rules: object, origin: Origin) -> None:
    """Other rules take the place of a game that the study writes itself."""
    if isinstance(game := document.data.get("game"), dict) and "phases" in game:
        document.data["game"] = {key: game[key] for key in game if key in ("series", "read")}
    document.set(_KEY, rules, origin)


def take_in_rules(document: Document) -> None:
    """The file holds a game's keys, or is a study with such a game. The study's own keys go over them."""
    game = document.data.get("game")
    if not (isinstance(game, dict) and isinstance(named := game.get("rules"), str)) or named in GAMES:
        return
    try:
        if named.lower().endswith((".yaml", ".yml")):
            path = document.file(_KEY, named)
        elif named in bundled_names():
            path = find_study(named, FOLDER)
        else:
            return
    except StudyError as error:
        raise document.located(*error.mistakes) from None
    data, lines = read_yaml(path)
    if not (isinstance(data, dict) and "game" in data):
        data, lines = {"game": data}, {("game", *key): line for key, line in lines.items()}
    if not (isinstance(data["game"], dict) and "phases" in data["game"]):
        raise document.located(Mistake(f"{named} holds no game with `phases`.", _KEY))
    origins = {
        key: Origin(str(path), line, path.absolute().parent)
        for key, line in lines.items()
        if key[:1] == ("game",)
    }
    del game["rules"]
    document.named.pop(("game.rules", named), None)
    own = {key: one for key, one in document.origins.items() if key[:1] == ("game",)}
    merged = Document({"game": game}, own).lay_over(Document({"game": copied(data["game"])}, origins))
    document.data["game"] = merged.data["game"]
    document.origins |= merged.origins
