"""A person in a seat: at the terminal, in a browser, or through an interrupt in a graph of one's own."""

from aschlab.agents.human.answers import answer_by_person
from aschlab.agents.human.screen import follow, require_terminal

__all__ = ["answer_by_person", "follow", "require_terminal"]
