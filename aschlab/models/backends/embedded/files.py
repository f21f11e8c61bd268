"""A model's files, from a folder or from the Hugging Face hub by way of its cache."""

import glob
import hashlib
import json
import os
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError

SETTINGS = (
    "config.json",
    "generation_config.json",
    "chat_template.jinja",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "modules.json",
    "sentence_bert_config.json",
    "?_*/config.json",
)
VOCABULARIES = ("vocab.json", "vocab.txt", "merges.txt", "added_tokens.json", "*.model")
_INDEX = "model.safetensors.index.json"
SAFETENSORS = ("model.safetensors", "model-*.safetensors", _INDEX)
PICKLES = ("pytorch_model*.bin", "pytorch_model.bin.index.json")
ONNX = ("onnx/model.onnx", "onnx/model.onnx_data", "model.onnx", "model.onnx_data")
DENSE = ("?_Dense/model.safetensors",)


class ModelFiles:
    """Opens with the small files; `fetch` adds weights of the same revision."""

    def __init__(self, service: str, repo: str) -> None:
        self.spec, self.repo = f"{service}:{repo}", repo
        self.folder = Path(repo).expanduser()
        self._commit: str | None = None
        if not self.folder.is_dir():
            self.folder = self._download(SETTINGS, "main")
            self._commit = self.folder.name
        self.config: dict[str, Any] = self.read("config.json")
        if not self.config:
            raise self._no_config()

    def _no_config(self) -> InputError:
        return InputError(
            f"{self.spec} has no config.json. Name a model saved in the transformers format; "
            "serve a GGUF file with llama-server or Ollama."
        )

    @cached_property
    def revision(self) -> str:
        """The hub's commit, or a fingerprint of a folder's model files."""
        if self._commit:
            return self._commit
        digests = {}
        for path in self.fetch(SETTINGS + VOCABULARIES + SAFETENSORS + PICKLES + ONNX + DENSE):
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            digests[path.relative_to(self.folder).as_posix()] = digest
        return fingerprint(digests)

    @property
    def is_encoder(self) -> bool:
        names = self.config.get("architectures") or []
        if self.config.get("is_encoder_decoder") or (self.folder / "modules.json").is_file():
            return True
        endings = ("CausalLM", "LMHeadModel", "ForConditionalGeneration")
        return bool(names) and not any(name.endswith(endings) for name in names)

    def fetch(self, patterns: tuple[str, ...]) -> list[Path]:
        """The model's files that match, downloaded if need be."""
        if _INDEX in patterns and (shards := self._shards()):
            patterns = (_INDEX, *shards) if patterns == SAFETENSORS else (*patterns, *shards)
        else:
            shards = []
        if self._commit:
            self._download(patterns, self._commit)
        if missing := [shard for shard in shards if not any(self.folder.glob(shard))]:
            raise self.damaged(missing[0], FileNotFoundError(f"{_INDEX} lists it, but it is missing"))
        return sorted({path for pattern in patterns for path in self.folder.glob(pattern)})

    def _shards(self) -> list[str]:
        """Patterns for the weight files that the index lists, whatever they are called."""
        if self._commit:
            self._download((_INDEX, "model.safetensors"), self._commit)
        if (self.folder / "model.safetensors").is_file():  # as in transformers, the single file comes first
            return []
        names = sorted(set(self.read(_INDEX).get("weight_map", {}).values()))
        if outside := [name for name in names if Path(name).is_absolute() or ".." in Path(name).parts]:
            raise self.damaged(_INDEX, ValueError(f"{outside[0]} is outside the model's folder"))
        return list(map(glob.escape, names))

    def read(self, name: str) -> Any:
        """A JSON file's content; empty if the model has no such file."""
        try:
            return json.loads((self.folder / name).read_bytes())
        except FileNotFoundError:
            return {}
        except ValueError as error:
            raise self.damaged(name, error) from error

    def damaged(self, name: str, error: Exception) -> InputError:
        return InputError(
            f"{self.spec}: cannot read {name} ({error}). If it is damaged, get it again: {self.folder}"
        )

    def chat_template(self) -> str:
        if (path := self.folder / "chat_template.jinja").is_file():
            return path.read_text(encoding="utf-8")
        template = self.read("tokenizer_config.json").get("chat_template")
        if isinstance(template, list):
            template = {entry["name"]: entry["template"] for entry in template}.get("default")
        if not template and "vision_config" in self.config and self.fetch(("chat_template.json",)):
            template = self.read("chat_template.json").get("chat_template")
        if not template:
            raise InputError(
                f"{self.spec} has no chat template, so it cannot take messages. Name an instruction-tuned "
                "model, or give its seats `style: completion`."
            )
        return str(template)

    def end_tokens(self) -> set[int]:
        """The ids that the model's settings name as ending a reply."""
        ends = (self.read("generation_config.json").get("eos_token_id"), self.config.get("eos_token_id"))
        return {token for end in ends if end is not None for token in (end if type(end) is list else [end])}

    def _download(self, patterns: tuple[str, ...], revision: str) -> Path:
        """Get files from the cache, else the hub, so that a model does not change under a run."""
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        import huggingface_hub as hub
        from huggingface_hub import constants, errors

        constants.HF_HUB_DISABLE_TELEMETRY = True  # another library may have imported the hub before us
        wanted = ["config.json", *patterns]  # the hub warns when nothing matches
        try:
            with suppress(errors.CachedRepoTreeNotFoundError, errors.LocalEntryNotFoundError):
                # Without the cached list of files, a partial download would pass for a whole one.
                hub.get_cached_repo_tree(self.repo, revision=revision)
                return Path(
                    hub.snapshot_download(
                        self.repo, revision=revision, allow_patterns=wanted, local_files_only=True
                    )
                )
            if self._commit:
                print(f"Downloading {self.repo} into {constants.HF_HUB_CACHE}", file=sys.stderr)
            else:  # as in transformers, the commit that serves config.json is the commit of every file
                revision = Path(hub.hf_hub_download(self.repo, "config.json")).parent.name
            return Path(hub.snapshot_download(self.repo, revision=revision, allow_patterns=wanted))
        except errors.RemoteEntryNotFoundError as error:  # the other files are fetched from the commit's list
            raise self._no_config() from error
        except errors.GatedRepoError as error:
            raise InputError(
                f"{self.spec} is gated. Accept its terms on the Hugging Face hub and set HF_TOKEN."
            ) from error
        except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
            raise InputError(
                f"{self.spec} is neither a folder nor a model on the Hugging Face hub. Check the spelling; "
                "a private model needs HF_TOKEN."
            ) from error
        except Exception as error:  # from the hub, its HTTP client, its Xet client or the disk
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            raise InputError(
                f"{self.spec} is not on this machine and could not be downloaded ({cause}). Its first use "
                "needs the Hugging Face hub; after that it runs offline. Check the name and the network, "
                "or name a folder that holds the model."
            ) from error
