"""The words that aschlab adds to a study's own, and a study's replacements for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from aschlab.core.errors import Key
from aschlab.core.languages import words_of
from aschlab.core.templates import Names, as_text, render
from aschlab.core.templates.text_guards import IS_REPLY

DEFAULTS: dict[str, str] = {
    name: template
    for file in sorted(Path(__file__).parents[1].rglob("prompts.yaml"))
    for name, template in YAML(typ="safe").load(file).items()
}


@dataclass(frozen=True)
class Prompts:
    """Templates by name. Replacements also see `given`: the trial's levels, item and values."""

    replaced: Mapping[str, tuple[Key, str]] = field(default_factory=dict)
    given: Names = field(default_factory=dict)
    language: str = "en"

    def over(self, templates: Mapping[str, str], key: Key) -> "Prompts":
        """These prompts with some replaced by the templates found at `key` of the study."""
        more = {name: ((*key, name), template) for name, template in templates.items()}
        return Prompts({**self.replaced, **more}, self.given, self.language) if more else self

    def render(self, prompt: str, /, **names: Any) -> str:
        key, template = self.replaced.get(prompt) or (("prompts", prompt), self._default(prompt))

        def is_reply(_template: str, text: str) -> bool:
            return prompt not in self.replaced or text.strip().casefold() in str(names).casefold()

        return as_text(render(template, {**self.given, **names, IS_REPLY: is_reply}, key)).strip()

    def is_own(self, prompt: str) -> bool:
        """Whether the study or its language changes a prompt. The English ones can be written faster."""
        return prompt in self.replaced or self.language != "en"

    def _default(self, prompt: str) -> str:
        translated: dict[str, str] = {} if self.language == "en" else words_of(self.language)["prompts"]
        return translated.get(prompt, DEFAULTS[prompt])
