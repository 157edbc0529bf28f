import json

import pytest

from facemash.votefiles import FileVote
from tests.votefiles.samples import matches, read, refusal, results

ARENA = [
    {"model_a": "x", "model_b": "y", "winner": winner, "judge": "j", "turns": [{"role": "user"}]}
    for winner in ("model_a", "model_b", "tie", "tie (bothbad)")
]


def test_an_export_is_read_with_every_field():
    file = read(
        "left,right,winner,voter,time,left_id,right_id,prompt\n"
        "cat,dog,right,v1,1970-01-02T00:00:00Z,7,8,pets\n"
        "cat,dog,tie,,,,,\n"
    )
    assert file.votes == [
        FileVote(2, "cat", "dog", 0, "v1", 86400, "pets", "7", "8"),
        FileVote(3, "cat", "dog", 0.5, None, None, None, None, None),
    ]
    assert file.reading.notes == []


def test_ids_saved_with_a_decimal_point_are_restored():
    (vote,) = read("left,right,winner,left_id,right_id\n1.0,b,left,12.0,30\n").votes
    assert (vote.left, vote.left_id, vote.right_id) == ("1.0", "12", "30")


def test_an_item_against_itself_is_left_out_unless_the_ids_differ():
    file = read("left,right,winner,left_id,right_id\ncat,cat,left,1,1\ncat,cat,right,1,2\n")
    assert [vote.row for vote in file.votes] == [3]
    assert file.reading.notes == ["Left out 1 row setting an item against itself: row 2."]


def test_the_winner_is_on_the_left_when_a_file_has_no_sides():
    assert matches("loser,winner\ncat,dog\nleft,tie\n") == [("dog", "cat", 1), ("tie", "left", 1)]


def test_a_draw_column_beside_winner_and_loser_is_obeyed():
    assert results("winner,loser,draw\ncat,dog,TRUE\ncat,dog,0\ncat,dog,\n") == [0.5, 1, 1]


def test_a_weight_column_is_reported_as_unused():
    assert "“weight”" in read("winner,loser,weight\ncat,dog,5\ncat,fox,1\n").reading.notes[0]


def test_image_ranker_paths_stay_whole_and_removals_are_noted():
    file = read("Winner,Loser\nC:\\p\\a.jpg,/p/b.png\nNone,/p/b.png\n")
    assert [vote[1:3] for vote in file.votes] == [("C:\\p\\a.jpg", "/p/b.png")]
    assert "removal" in file.reading.notes[0]
    assert "row 3" in file.reading.notes[0]


def test_none_is_an_ordinary_name_among_names_that_are_not_paths():
    assert matches("winner,loser\nNone,Ketchup\n") == [("None", "Ketchup", 1)]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ARENA),
        json.dumps(ARENA, indent=2),
        json.dumps({"version": 1, "votes": ARENA}),
        "\n".join(map(json.dumps, ARENA)),
    ],
    ids=["array", "indented", "wrapped", "lines"],
)
def test_chatbot_arena_is_read_in_each_shape_of_json(text):
    assert [vote[1:5] for vote in read(text).votes] == [
        ("x", "y", result, "j") for result in (1, 0, 0.5, 0.5)
    ]


def test_all_our_ideas_keeps_its_sides_and_drops_invalid_votes():
    file = read(
        "Session ID,Winner ID,Winner Text,Loser Text,Prompt ID,Right Choice ID,Valid\n"
        "s,1,cat,dog,9,2,TRUE\ns,1,cat,dog,9,1,WAHR\ns,1,cat,dog,9,1,FALSE\n"
    )
    assert file.votes == [FileVote(2, "cat", "dog", 1, "s"), FileVote(3, "dog", "cat", 0, "s")]
    assert file.reading.notes == ["Left out 1 row marked as not valid: row 4."]


def test_an_unclear_validity_is_refused():
    assert "row 2 (“maybe”)" in refusal("winner,loser,valid\ncat,dog,maybe\n")


def test_options_name_the_columns_of_any_other_format():
    text = "Heim;Gast;Sieger;Wer;Tag;Ort\ncat;dog;Gast;Ute;1970-01-02;Ulm\n"
    file = read(
        text, left="heim", right="GAST", winner="Sieger", voter="wer", time="tag", prompt="ort"
    )
    assert file.votes == [FileVote(2, "cat", "dog", 0, "Ute", 86400, "Ulm")]
    assert matches("up,down\ncat,dog\n", winner="down", loser="up") == [("dog", "cat", 1)]


@pytest.mark.parametrize("role", ["winner", "voter"])
def test_an_option_that_names_no_column_is_refused(role):
    assert "no column “absent”" in refusal("winner,loser\ncat,dog\n", **{role: "absent"})


def test_one_column_cannot_serve_twice():
    assert "two purposes" in refusal("winner,loser\ncat,dog\n", loser="winner")


def test_two_columns_of_one_name_are_refused():
    assert "More than one column" in refusal("winner,loser,Winner\ncat,dog,fox\n")


def test_an_unknown_header_is_shown_with_the_options_that_fix_it():
    message = refusal("Results\nup;down\ncat;dog\n")
    assert "“up” and “down”" in message
    assert "--winner" in message


@pytest.mark.parametrize("column", [["cat"], {"0": "cat"}])
def test_json_that_lists_columns_is_refused_as_such(column):
    assert "whole columns" in refusal(json.dumps({"winner": column, "loser": column}))
