import pytest

from tests.votefiles.samples import read, refusal, results

HEADER = "left,right,winner\n"


def votes_won_by(*winners, heading="winner"):
    return f"left,right,{heading}\n" + "".join(f"cat,dog,{winner}\n" for winner in winners)


@pytest.mark.parametrize(
    "winners",
    [
        ("left", "right", "tie"),
        ("LEFT", " Right ", "Draw"),
        ("ｌｅｆｔ", "right.", "tie"),
        ("A", "B", "tie"),
        ("1", "2.0", "tie"),
        ("1-0", "0-1", "½-½"),
        ("cat", "dog", "tie"),
        ("CAT", "Dog", "draw"),
    ],
)
def test_the_winner_is_a_side_or_a_name(winners):
    assert results(votes_won_by(*winners)) == [1, 0, 0.5]


@pytest.mark.parametrize("winner", ["", "fox", "none", "0", "?", "cat"])
def test_an_unknown_outcome_is_an_error_and_never_a_tie(winner):
    assert f"row 4 (“{winner}”)" in refusal(votes_won_by("left", "right", winner))


def test_a_misspelt_name_is_the_only_row_blamed():
    assert "in row 3 (“dgo”)." in refusal(votes_won_by("cat", "dgo", "dog"))


def test_ten_rows_at_fault_are_named_and_the_rest_counted():
    assert "11 (“x”) and 15 more" in refusal(votes_won_by(*"x" * 25))


def test_ones_and_zeros_need_a_heading_that_explains_them():
    assert "--outcomes" in refusal(votes_won_by(1, 0))
    assert results(votes_won_by(1, 0, 0.5, heading="result")) == [1, 0, 0.5]
    assert results(votes_won_by("1E+00", "no", heading="is_A_selected")) == [1, 0]
    assert results(votes_won_by("TRUE", "0.0", heading="Right won")) == [0, 1]


def test_a_missing_answer_is_left_out_and_never_a_tie():
    file = read(votes_won_by("NaN", "right"))
    assert [vote.result for vote in file.votes] == [0] and "no answer: row 2" in file.reading.notes[
        0
    ]


def test_skips_are_left_out_with_a_note():
    file = read(votes_won_by("skip", "right"))
    assert [(vote.row, vote.result) for vote in file.votes] == [(3, 0)]
    assert file.reading.notes == ["Left out 1 row marked as skipped: row 2."]


@pytest.mark.parametrize(("name", "other"), [("left", "right"), ("A", "B"), ("1", "2")])
def test_the_other_rows_decide_whether_a_word_is_a_side_or_a_name(name, other):
    start = f"{HEADER}{other},{name},{name}\n"
    assert results(start + "cat,dog,dog\n") == [0, 0]
    assert results(start + f"cat,dog,{other}\n") == [1, 0]
    assert "could be a side or a name in row 2" in refusal(start)


def test_a_file_is_accepted_when_both_readings_agree():
    assert results(HEADER + "A,B,A\nA,B,B\n") == [1, 0]


def test_an_export_always_gives_sides():
    assert results("left,right,winner,left_id,right_id\nright,left,left,1,2\n") == [1]


def test_an_item_called_tie_can_win_where_that_word_never_means_a_draw():
    file = read(HEADER + "scarf,tie,tie\nscarf,hat,hat\nscarf,tie,draw\n")
    assert [vote.result for vote in file.votes] == [0, 0, 0.5]
    assert "row 2" in file.reading.notes[0]


def test_tie_as_both_a_name_and_an_outcome_is_refused():
    assert "row 2" in refusal(HEADER + "scarf,tie,tie\nscarf,hat,hat\nscarf,hat,tie\n")


def test_names_that_differ_in_case_stay_distinct():
    assert results(HEADER + "Cat,cat,cat\nCat,cat,Cat\n") == [0, 1]
    assert "row 2 (“CAT”)" in refusal(HEADER + "Cat,cat,CAT\nCat,cat,cat\n")


@pytest.mark.parametrize(
    "text",
    [
        "a,b,a_won,tie\nx,y,1,0\nx,y,0,1\nx,y,0,0",
        "a,b,a_won,b_won,draw\nx,y,1,0,0\nx,y,0,0,1\nx,y,0,1,0",
        "a,b,a_won,b_won\nx,y,1,\nx,y,0.5,0.5\nx,y,0,1",
        "left,right,winner,is_tie\nx,y,x,no\nx,y,,yes\nx,y,y,",
    ],
)
def test_a_tie_can_be_given_beside_the_winner(text):
    assert results(text) == [1, 0.5, 0]


def test_a_column_for_each_side_must_give_one_winner():
    message = refusal("a,b,a_won,b_won\nx,y,skip,\nx,y,0,0\nx,y,0,1\nx,y,1,1")
    assert "no single winner in rows 3 and 5" in message


def test_a_result_beside_winner_and_loser_can_be_a_draw_or_a_skip():
    file = read("winner,loser,result\nx,y,6-4\nx,y,skip\nx,y,Draw\nx,y,0.5")
    assert [(vote.row, vote.result) for vote in file.votes] == [(2, 1), (4, 0.5), (5, 0.5)]
    assert file.reading.notes == ["Left out 1 row marked as skipped: row 3."]
