import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aschlab.core.option_letters import LETTERS
from aschlab.core.questions import Choice, Number, Pick, Scale, Text
from aschlab.core.reading import read

pytestmark = pytest.mark.slow

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

SEATS = [f"Player {n}" for n in range(1, 12)]
QUESTIONS = [
    Text(),
    Choice("Red", "Blue"),
    Choice("approve", "reject", show="words"),
    Choice("B", "A"),
    Choice("*", "(", "İ", "ß", "\\", show="hidden"),
    Choice(1, 2.5, False),
    Pick(SEATS, 2),
    Pick(SEATS, 1, show="words"),
    Scale(-3, 11),
    Number(),
    Number(0.5, 10, whole=True),
]
PIECES = [
    *"A B b I a Red Blue approve reject Player Players".split(),  # noqa: SIM905
    *"1 2 10 000 e ^ x million two point not or and but".split(),  # noqa: SIM905
    *["Answer:", "I choose", "wait", "\\boxed{", "}", "**", "out of", "false", "İ", "ſ", "K", "٣", "²", "½"],
    *'\n.,-/()?{"%$',
]
questions = st.sampled_from(QUESTIONS)
jumbles = st.builds(str.join, st.sampled_from([" ", ""]), st.lists(st.sampled_from(PIECES), max_size=10))
replies = st.one_of(jumbles, jumbles, st.text(max_size=40))
decorations = st.sampled_from(
    [
        "{}",
        " {}.\n",
        "**{}**",
        "`{}`",
        '"{}"',
        "Answer: {}",
        "**Final answer:** {}",
        "$\\boxed{{\\text{{{}}}}}$",
        "<answer>{}</answer>",
        '```json\n{{"answer": "{}"}}\n```',
        "I thought it over.\n\nAnswer: {}",
        "I would go with {}.",
    ]
)
option_lists = st.sampled_from(
    [SEATS, ["Red", "Dark red", "Blue"], ["grammatical", "ungrammatical"], ["yes", "no"], [1, 10, 100, 0.1]]
)


@settings(seeded, max_examples=1500)
@given(replies, questions, st.booleans())
def test_any_reply_gives_an_allowed_value_or_none(reply, question, truncated):
    reading = read(reply, question, truncated=truncated)
    assert question.allows(reading.value) if reading.status == "valid" else reading.value is None


@seeded
@given(
    option_lists,
    st.integers(0, 20),
    st.integers(0, 20),
    decorations,
    st.sampled_from(["{0}", "{1}", "{0}. {1}"]),
)
def test_decoration_and_rotation_leave_a_choice_unchanged(options, index, offset, decoration, form):
    option = options[index % len(options)]
    shown = Choice(*options).shown({}, offset)
    said = form.format(LETTERS[shown.options.index(option)], option)
    assert read(decoration.format(said), shown).value == option


@seeded
@given(st.lists(st.sampled_from(SEATS), min_size=1, max_size=4, unique=True), st.integers(0, 10), decorations)
def test_decoration_and_rotation_leave_a_pick_unchanged(team, offset, decoration):
    shown = Pick(SEATS, len(team)).shown({}, offset)
    letters = [LETTERS[shown.options.index(seat)] for seat in team]
    assert read(decoration.format(" and ".join(team)), shown).value == team
    assert read(decoration.format(", ".join(letters)), shown).value == team


@seeded
@given(st.integers(-(10**12), 10**12), decorations, st.sampled_from(["{}", "{:,}", "{:,}.00", "{:.12e}"]))
def test_decoration_and_notation_leave_a_number_unchanged(number, decoration, form):
    assert read(decoration.format(form.format(number)), Number()).value == number


@seeded
@given(
    jumbles, jumbles, questions, st.sampled_from(["<think>{}</think>{}", "{}</think>\n{}", "{1}<think>{0}"])
)
def test_hidden_reasoning_never_changes_a_reading(hidden, reply, question, form):
    assert read(form.format(hidden, reply), question) == read(reply, question)


@seeded
@given(st.integers(0, 10**9), decorations, st.sampled_from(["{}", "{:,}", "{:.9e}"]), st.integers(0, 40))
def test_a_cut_never_turns_one_number_into_another(number, decoration, form, length):
    reply = decoration.format(form.format(number))
    assert read(reply[:length], Number(), truncated=True).value in (None, number)
