from datetime import UTC, date, datetime, timedelta

import pytest
from django.template import Context, Template
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from apps.core.charts import Chart, Series, budget_parts, format_number


def days(count):
    return [date(2026, 5, 1) + timedelta(days=day) for day in range(count)]


def percent(text):
    return float(text.removesuffix("%"))


def draw(chart):
    return Template("{% load ui %}{% chart chart %}").render(Context({"chart": chart}))


def test_a_missing_value_breaks_the_line_and_a_lone_value_is_a_dot():
    chart = Chart("Hits", days(7), [Series("Hit", [1, 2, None, 3, None, 0, 5])])
    assert chart.drawings[0].path.count("M") == 2
    assert chart.drawings[0].dots == [("50.00%", "40.00%")]
    assert [row.cells[0] for row in chart.rows] == ["1", "2", "–", "3", "–", "0", "5"]


@given(st.lists(st.tuples(st.floats(1e-6, 1e9), st.integers(0, 10**9)), min_size=1, max_size=10))
def test_stacked_bars_stay_inside_the_plot_and_rest_on_each_other(columns):
    lower, upper = zip(*columns, strict=True)
    chart = Chart("Writes", days(len(columns)), [Series("a", lower), Series("b", upper)], stacked=True)
    tops = {x: percent(y) for x, y, _, _ in chart.drawings[0].bars}
    assert 2 <= len(chart.value_ticks) <= 6
    for x, y, _, height in chart.drawings[1].bars:
        assert percent(y) >= 0
        assert percent(y) + percent(height) == pytest.approx(tops[x], abs=0.02)


@pytest.mark.parametrize(
    ("values", "unit", "labels"),
    [
        ([0, 0], "", ["0", "1"]),
        ([1, 2], "", ["0", "1", "2"]),
        ([10, 2700], "", ["0", "1k", "2k", "3k"]),
        ([0.5, 55], "%", ["0%", "20%", "40%", "60%"]),
    ],
)
def test_the_axis_has_round_values(values, unit, labels):
    assert [tick.label for tick in Chart("", days(2), [Series("", values)], unit).value_ticks] == labels


def test_hours_are_labelled_in_the_readers_zone():
    hours = [datetime(2026, 5, 1, hour, tzinfo=UTC) for hour in (22, 23)]
    with timezone.override("Asia/Tokyo"):
        assert Chart("", hours, [Series("", [1, 2])]).rows[0].label == "2 May, 07:00"


def test_a_chart_without_values_says_so():
    assert "No data" in draw(Chart("Hits", days(2), [Series("Hit", [None, None])]))
    assert "No data" not in draw(Chart("Hits", days(2), [Series("Hit", [0, 0])]))


def test_labels_stay_text():
    html = draw(Chart("<i>", days(1), [Series("<i>", [1])]))
    assert "&lt;i&gt;" in html
    assert "<i>" not in html


def test_a_series_of_the_wrong_length_is_refused():
    with pytest.raises(ValueError, match="one value for each time"):
        Chart("Hits", days(2), [Series("Hit", [1])])


def test_an_overrun_budget_still_fits_its_bar():
    parts = budget_parts([("a", 150), ("b", 50)], total=100)
    assert [(part.x, part.width) for part in parts] == [("0.00%", "75.00%"), ("75.00%", "25.00%")]


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (100, "100"), (1234567, "1,234,567"), (12.345, "12.3"), (0.00042, "0.00042")],
)
def test_numbers_are_grouped_and_rounded(value, text):
    assert format_number(value) == text
