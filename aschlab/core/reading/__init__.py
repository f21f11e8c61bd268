"""Reading a model's reply as the answer to a question, without ever guessing."""

from aschlab.core.reading.completions import first_sentence, read_completion
from aschlab.core.reading.reasoning import split_reasoning
from aschlab.core.reading.replies import is_named, named_in, read

__all__ = ["first_sentence", "is_named", "named_in", "read", "read_completion", "split_reasoning"]
