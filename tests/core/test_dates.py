from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.dates import periods_in, with_absolute_dates

NOW = datetime(2023, 5, 24, 10, tzinfo=UTC)  # a Wednesday

# The text, and the first and last day of its period.
EXPLICIT = [
    ("What happened on 8 May, 2023?", "2023-05-08", "2023-05-08"),
    ("Monday, the 8th of May 2023", "2023-05-08", "2023-05-08"),
    ("Dec. 5, 2021", "2021-12-05", "2021-12-05"),
    ("May 8th", "2023-05-08", "2023-05-08"),
    ("June 8th", "2022-06-08", "2022-06-08"),
    ("It is due on June 8", "2023-06-08", "2023-06-08"),
    ("February 29", "2020-02-29", "2020-02-29"),
    ("2023-05-08", "2023-05-08", "2023-05-08"),
    ("2023-05-08T10:00:00Z", "2023-05-08", "2023-05-08"),
    ("25/12/2023", "2023-12-25", "2023-12-25"),
    ("12/25/2023", "2023-12-25", "2023-12-25"),
    ("8-10 May 2023", "2023-05-08", "2023-05-10"),
    ("May 2023", "2023-05-01", "2023-05-31"),
    ("in 2019", "2019-01-01", "2019-12-31"),
    ("in the 1990s", "1990-01-01", "1999-12-31"),
    ("Q3 2023", "2023-07-01", "2023-09-30"),
    ("summer 2022", "2022-06-01", "2022-08-31"),
    ("winter 2022", "2021-12-01", "2022-02-28"),
    ("early 2022", "2022-01-01", "2022-04-30"),
    ("the second half of 2022", "2022-07-01", "2022-12-31"),
    ("the first week of June 2023", "2023-06-01", "2023-06-07"),
    ("the first weekend of August 2023", "2023-08-05", "2023-08-06"),
    ("the week before 9 June 2023", "2023-05-29", "2023-06-04"),
    ("the Friday before 15 July 2023", "2023-07-14", "2023-07-14"),
    ("between August 11 and August 15 2023", "2023-08-11", "2023-08-15"),
    ("between November and February 2022", "2021-11-01", "2022-02-28"),
    ("from 2019 to 2021", "2019-01-01", "2021-12-31"),
]
RELATIVE = [
    ("yesterday", "2023-05-23", "2023-05-23"),
    ("this morning", "2023-05-24", "2023-05-24"),
    ("last night", "2023-05-23", "2023-05-23"),
    ("the day after tomorrow", "2023-05-26", "2023-05-26"),
    ("last week", "2023-05-15", "2023-05-21"),
    ("last weekend", "2023-05-20", "2023-05-21"),
    ("next month", "2023-06-01", "2023-06-30"),
    ("last quarter", "2023-01-01", "2023-03-31"),
    ("last year", "2022-01-01", "2022-12-31"),
    ("last summer", "2022-06-01", "2022-08-31"),
    ("last Friday", "2023-05-19", "2023-05-19"),
    ("last Wednesday", "2023-05-17", "2023-05-17"),
    ("next Tuesday", "2023-05-30", "2023-05-30"),
    ("last week on Monday", "2023-05-15", "2023-05-15"),
    ("I went on Friday night", "2023-05-19", "2023-05-19"),
    ("It is due by Friday", "2023-05-26", "2023-05-26"),
    ("two months ago", "2023-03-01", "2023-03-31"),
    ("about two years ago", "2021-01-01", "2021-12-31"),
    ("a year ago today", "2022-05-24", "2022-05-24"),
    ("a few days ago", "2023-05-19", "2023-05-22"),
    ("I will leave in 3 days", "2023-05-27", "2023-05-27"),
    ("in the past 3 days", "2023-05-21", "2023-05-24"),
    ("What did I do in May?", "2023-05-01", "2023-05-31"),
    ("I left in August", "2022-08-01", "2022-08-31"),
    ("I will leave in March", "2024-03-01", "2024-03-31"),
    ("last May", "2022-05-01", "2022-05-31"),
    ("next year in May", "2024-05-01", "2024-05-31"),
    ("the end of last month", "2023-04-21", "2023-04-30"),
    ("from yesterday to next Friday", "2023-05-23", "2023-05-26"),
]
NOT_DATES = [
    "may I", "march on", "April said", "a gift from April", "written by June", "in May's house",
    "this may be", "gave April 5 dollars", "march 5 miles", "Sunday roast", "on Sunday roast", "Black Friday",
    "on Mondays", "on Friday mornings", "usually on Friday", "My birthday is in May", "port 2020",
    "2048 tokens", "in 2048 tokens", "between 2000 and 2048 tokens", "a budget of 2000", "1984 by Orwell",
    "01/02/2024", "v2023.05.08", "order 2023-05-08-17", "example.com/2023/05/08/post", "USA Today",
    "my last year at school", "the next day", "built it in two weeks", "1.5 years ago", "31 February 2023",
    "2023-13-01", "0000-00-00", "9999-12-31", "",
]  # fmt: skip
PIECES = sorted({word for text, *_ in EXPLICIT + RELATIVE for word in text.split()} | {"999", "0", "İ", "-"})
salads = st.lists(st.sampled_from(PIECES), max_size=10).map(" ".join)


def days_in(text, now=NOW):
    return [(str(period.start), str(period.end - timedelta(1))) for period in periods_in(text, now)]


@pytest.mark.parametrize(("text", "first", "last"), EXPLICIT + RELATIVE)
def test_a_date_phrase_gives_its_period(text, first, last):
    assert days_in(text) == [(first, last)]
    assert periods_in(text, NOW)[0].relative == ((text, first, last) in RELATIVE)


@pytest.mark.parametrize("text", NOT_DATES)
def test_no_date_is_invented(text):
    assert periods_in(text, NOW) == []
    assert with_absolute_dates(text, NOW) == text


def test_spans_point_at_the_phrases_in_order():
    text = "İpek came on 8 May, 2023 and LEFT YESTERDAY."
    assert [text[slice(*period.span)] for period in periods_in(text, NOW)] == ["8 May, 2023", "YESTERDAY"]


def test_today_is_that_of_the_clocks_own_zone():
    assert periods_in("today", NOW.astimezone(ZoneInfo("Pacific/Kiritimati")))[0].start == date(2023, 5, 25)


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("I moved yesterday", "I moved on 2023-05-23"),
        ("This morning I ran. Tomorrow I rest.", "On the morning of 2023-05-24 I ran. On 2023-05-25 I rest."),
        ("Ill since last Friday", "Ill since 2023-05-19"),
        ("I moved last week", "I moved in the week of 2023-05-15"),
        ("I moved two months ago", "I moved in March 2023"),
        ("I moved in March", "I moved in March 2023"),
        ("I moved last year", "I moved in 2022"),
        ("I moved a few days ago", "I moved a few days before 2023-05-24"),
        ("I moved over two years ago", "I moved over two years before 2023-05-24"),
        ("I moved late last year", "I moved in late 2022"),
    ],
)
def test_relative_phrases_are_stored_as_dates(text, stored):
    assert with_absolute_dates(text, NOW) == stored


@pytest.mark.parametrize(
    "text",
    [
        "Plays tennis on Friday",
        "The wedding is on June 8th",
        "I joined in 2019 and left in May",
        'Her song is called "see you tomorrow"',
    ],
)
def test_guesses_and_quotations_are_stored_as_they_were_said(text):
    assert periods_in(text, NOW)
    assert with_absolute_dates(text, NOW) == text


@given(st.sampled_from(RELATIVE), st.integers(-12000, 20000))
def test_a_stored_date_means_the_same_years_later(case, offset):
    now = NOW + timedelta(offset)
    stored = with_absolute_dates(case[0], now)
    assert days_in(stored, now + timedelta(1000)) == days_in(case[0], now) != []


@given(salads | st.text(), st.datetimes(timezones=st.just(UTC)))
def test_any_text_at_any_time_gives_ordered_periods(text, now):
    done = 0
    for period in periods_in(text, now):
        assert period.start < period.end
        assert done <= period.span[0] < period.span[1] <= len(text)
        done = period.span[1]
    assert bool(with_absolute_dates(text, now)) == bool(text)
