import pytest

from aschlab.report.formatting import fold, p_value, percent, span


@pytest.mark.parametrize(
    ("rate", "shown"),
    [
        (0, "0.0%"),
        (1, "100.0%"),
        (0.368, "36.8%"),
        (0.0001, "<0.1%"),
        (0.9999, ">99.9%"),
        (float("nan"), "–"),
    ],
)
def test_a_rate_is_never_rounded_to_none_or_all(rate, shown):
    assert percent(rate) == shown


@pytest.mark.parametrize(
    ("ends", "shown"),
    [
        ((328.4, 286.2, 370.9), ("328", "286 to 371")),
        ((1000.25, 1000.14, 1000.36), ("1,000.25", "1,000.14 to 1,000.36")),
        ((-0.0123, -0.0456, 0.021), ("−0.0123", "−0.0456 to 0.0210")),
        ((3e20, 1e20, 5e20), ("3e+20", "1e+20 to 5e+20")),
        ((4.5, None, None), ("4.50", "")),
    ],
)
def test_an_interval_has_the_digits_that_tell_its_ends_apart(ends, shown):
    assert span(*ends, rate=False) == shown


def test_a_difference_of_rates_is_in_signed_points():
    assert span(0.25, -0.01, 0.51, rate=True, difference=True) == ("+25.0", "−1.0 to +51.0")


def test_a_p_value_is_never_zero():
    assert [p_value(p) for p in (0.0, 0.0312, 1.0)] == ["< .001", ".031", "1.000"]


def test_long_labels_that_differ_at_the_end_stay_apart():
    first, second = (fold("a very long label " * 9 + end, 30, 2) for end in ("one", "two"))
    assert first != second
    assert max(map(len, first.splitlines())) <= 30
