from datetime import UTC, datetime

import pytest

from tests.votefiles.samples import read


def read_times(*cells):
    file = read("winner;loser;time\n" + "".join(f"a;b;{cell}\n" for cell in cells))
    return [vote.time for vote in file.votes], file.reading.notes


def utc(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-14T15:05:00Z",
        "2024-03-14T16:05:00.000+01:00",
        "2024-03-14 15:05",
        "2024-03-14 15:05:00 UTC",
        "2024-03-14 10:05:00 -0500",
        "2024/3/14 15:05",
        "14.03.2024 15:05",
        "14/03/2024 15:05:00",
        "3/14/24 3:05 PM",
        "Thu, 14 Mar 2024 15:05:00 GMT",
        "March 14, 2024 at 3:05 pm",
        "1710428700",
        "1710428700,0",
        "1710428700000",
    ],
)
def test_one_moment_is_read_in_many_spellings(cell):
    assert read_times(cell) == ([utc(2024, 3, 14, 15, 5)], [])


def test_one_clear_date_gives_the_order_for_the_whole_file():
    assert read_times("01/02/2024", "13/02/2024")[0][0] == utc(2024, 2, 1)
    assert read_times("01/02/2024", "02/13/2024")[0][0] == utc(2024, 1, 2)


def test_a_file_with_both_orders_keeps_only_the_dates_that_need_none():
    times, _ = read_times("13/02/2024", "02/13/2024", "02/02/2024")
    assert times == [None, None, utc(2024, 2, 2)]


@pytest.mark.parametrize(
    "cell",
    [
        "01/02/2024",
        "soon",
        "8.6",
        "45365",
        "nan",
        "2024-02-30",
        "9999-01-01",
        "2024-03-14 1:00 CST",
    ],
)
def test_an_unclear_time_is_noted_and_not_guessed(cell):
    times, (note,) = read_times("", cell)
    assert times == [None, None]
    assert f"row 3 (“{cell}”)" in note
