"""Tool calls in an embedded model's text, and SmolLM3-3B calling one for real."""

import pytest

from aschlab.core.errors import InputError
from aschlab.models.backend import Reply
from aschlab.models.backends.embedded.tool_calls import with_calls
from aschlab.models.providers.chat_tools import arguments_of
from tests.sketches import run, sketch


def locker_code(locker: int) -> int:
    """Look up the code of a locker."""
    return 4000 + 43 * locker


def asking(model):
    ask = {"ask": "subject", "text": "What is the code of locker 17?", "number": {}, "save": "code"}
    seats = {"subject": {"model": "subject", "tools": [locker_code]}}
    return sketch([ask], seats, models={"subject": model}, measures={"said": "{{ code.subject }}"})


def test_calls_are_read_outside_reasoning_and_a_broken_one_has_no_arguments():
    thought = '<think><tool_call>{"name": "never", "arguments": {}}</tool_call></think>'
    made = '<tool_call>\n{"name": "add", "arguments": {"a": 1}}\n</tool_call>'
    made += '<tool_call>{"name": "add", "arguments": {a: 2}}'
    calls = with_calls(Reply(thought + made)).calls
    assert [(one["name"], arguments_of(one)) for one in calls] == [("add", {"a": 1}), ("add", None)]
    assert not with_calls(Reply(made, finish="length")).calls


@pytest.mark.slow
@pytest.mark.real
def test_a_model_whose_template_has_no_tools_is_refused(tmp_path):
    with pytest.raises(InputError, match="chat template does not ask for calls"):
        run(asking("local:HuggingFaceTB/SmolLM2-135M-Instruct"), tmp_path)


@pytest.mark.large
def test_smollm3_looks_up_what_it_cannot_know(tmp_path):
    done = run(
        asking({"spec": "local:HuggingFaceTB/SmolLM3-3B", "thinking": False, "temperature": 0}), tmp_path
    )
    assert done.tool_calls[["tool", "result"]].to_numpy().tolist() == [["locker_code", "4731"]]
    assert done.trials["said"].tolist() == [4731]
