import pytest

from aschlab import Choice, read


def screens(*options, names=None, **settings):
    """Each way in which the options can be shown."""
    question = Choice(*options, **settings)
    shown = [one.shown(names or {}, n) for one in (question, question.in_own_order()) for n in range(40)]
    return {(one.show, *one.labels) for one in shown}


@pytest.mark.parametrize(
    "options",
    [
        ("Program A", "Program B"),
        ("Iron", "Tin", "Both A and B"),
        ("Iron", "Tin", "Neither (a) nor (b)"),
        ("A only", "B only", "Both"),
        ("Iron", "Tin", "Same as A"),
        ("Iron", "Tin", "a and b"),
        ("Iron", "Tin", "Zinc", "A & B", "A, C"),
    ],
)
def test_options_that_name_letters_stay_under_them(options):
    assert screens(*options) == {("letters", *options)}


@pytest.mark.parametrize("options", [("A. Iron", "B. Tin"), ("(a) Iron", "(b) Tin"), ("A) Iron", "B) Tin")])
def test_options_with_their_own_letters_get_no_second_one(options):
    assert screens(*options) == {("letters", "Iron", "Tin")}
    assert read("B", Choice(*options).shown({}, 1)).value == options[1]


@pytest.mark.parametrize(
    "options", [("Program B", "Program A"), ("Vitamin B", "Iron"), ("B. Tin", "A. Iron")]
)
def test_options_that_name_other_letters_are_shown_without_ours_and_still_move(options):
    assert screens(*options) == {("words", *options), ("words", *options[::-1])}


@pytest.mark.parametrize("last", ["None of the above", "All of these."])
def test_an_option_that_points_upward_stays_last_while_the_others_move(last):
    assert screens("Iron", "Tin", last) == {
        ("letters", "Iron", "Tin", last),
        ("letters", "Tin", "Iron", last),
    }


@pytest.mark.parametrize("options", [("A red car", "A bus"), ("A.I. wins", "The B-52"), ("20 °B", "I agree")])
def test_a_capital_that_is_no_letter_of_an_option_changes_nothing(options):
    assert screens(*options) == {("letters", *options), ("letters", *options[::-1])}


def test_seats_go_by_name_beside_other_options_and_a_word_that_is_also_a_seat_does_not():
    names = {"p_1": "Ann", "subject": "Bo", "peer": "Cy"}
    assert screens("p_1", "abstain", names=names, rotate=False) == {("letters", "Ann", "abstain")}
    assert screens("subject", "peer", "none", names=names, rotate=False) == {("letters", "Bo", "Cy", "none")}
    assert screens("subject", "object", names=names, rotate=False) == {("letters", "subject", "object")}


def test_seats_that_are_named_by_letters_are_not_lettered_again():
    names = {"p_1": "Player A", "p_2": "Player B"}
    assert {screen[0] for screen in screens("p_1", "p_2", names=names)} == {"words"}


@pytest.mark.parametrize(
    "last", ["All of the above are correct", "None of the above options", "Both of the first two"]
)
def test_an_option_that_points_at_places_stays_last(last):
    assert {screen[-1] for screen in screens("Iron", "Tin", last)} == {last}


def test_an_options_own_letter_needs_no_space():
    assert screens("A.Tin", "B.Lead") == {("letters", "Tin", "Lead")}
