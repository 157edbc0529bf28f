"""What a set's settings change about one vote, on the page and in the API."""

import re

import pytest
from sqlalchemy import select

from facemash.db import db
from facemash.db.models import Vote
from tests.support import pictures
from tests.web.conftest import Api


def vote_for(voter, item):
    ballot = voter("GET", "/sets/s/ballot").json["ballot"]
    choice = item if item == "tie" else "left" if ballot["left"]["id"] == item else "right"
    return voter("POST", "/sets/s/votes", {"token": ballot["token"], "choice": choice}).json["vote"]


def test_the_verdict_follows_the_ratings_from_before_the_vote(app, api):
    first, second = api.make_set(2)
    verdicts = [vote_for(Api(app), item)["verdict"] for item in (first, first, second, "tie")]
    assert verdicts == ["level", "expected", "upset", "tie"]


def test_a_plain_form_gets_both_titles_both_changes_and_the_count(api, browser):
    api.make_set(2)
    after = browser.open("/s/s", "token").send(choice="right").text
    card = after.partition('id="changes"')[2].partition("<template")[0]
    assert sorted(re.findall(r'class="name"[^>]*>(\w+)', card)) == ["p0", "p1"]
    assert re.findall(r"[−+]\d+", card) == ["−25", "+25"]
    assert "judged right won" in card and "Close call" in card and ">1 / 1<" in after


@pytest.mark.parametrize("settings", [{"results": "hidden"}, {"arena": True, "captions": True}])
def test_no_changes_are_shown_under_hidden_results_or_in_an_arena(api, browser, visitor, settings):
    api.make_set(pictures.outputs(["alpha", "omega"], ["cat", "dog"]), **settings)
    after = browser.open("/s/s", "token").send(choice="left").text
    assert not re.search(r'class="(result|caption)"|id="goal"', after)
    reply = visitor.vote().json
    assert reply["vote"].keys() == {"id"} and "title" not in reply["ballot"]["left"]


def test_captions_follow_the_setting_and_a_new_title(api, browser, visitor):
    item = api.make_set(2)[0]

    def titles():
        ballot = visitor("GET", "/sets/s/ballot").json["ballot"]
        return {ballot[side].get("title") for side in ("left", "right")}

    assert titles() == {None}
    api("PATCH", "/sets/s", {"captions": True})
    assert titles() == {"p0", "p1"}
    api("PATCH", f"/sets/s/items/{item}", {"title": "<i>Soup"})
    assert titles() == {"<i>Soup", "p1"}
    assert "&lt;i&gt;Soup" in browser.get("/s/s").text


@pytest.mark.parametrize("off", ["tie", "skip", "undo"])
def test_what_is_not_allowed_is_off_the_page_and_refused(api, browser, visitor, off):
    api.make_set(allow=[action for action in ("tie", "skip", "undo") if action != off])
    page = browser.get("/s/s").text
    replies = {choice: visitor.vote(choice) for choice in ("tie", "skip")}
    replies["undo"] = visitor("DELETE", f"/sets/s/votes/{visitor.vote().json['vote']['id']}")
    for action, reply in replies.items():
        assert (f'data-key="{action[0]}"' in page) == (reply.status_code < 300) == (action != off)
    assert (replies[off].status_code, replies[off].json["error"]["code"]) == (403, "not_allowed")
    assert api("GET", "/sets/s").json["votes"] == {"tie": 0, "skip": 1, "undo": 2}[off]


def test_the_time_on_screen_is_stored_and_a_bad_one_loses_no_vote(app, api, visitor):
    api.make_set(6)
    bad = [-1, 10**400, float("nan"), float("inf"), "12", True, [1], None]
    for ms in [0, 1234, 99.6, *bad]:
        token = visitor("GET", "/sets/s/ballot").json["ballot"]["token"]
        reply = visitor("POST", "/sets/s/votes", {"token": token, "choice": "left", "ms": ms})
        assert reply.status_code == 201
    with app.app_context():
        stored = [*db.session.scalars(select(Vote.ms).order_by(Vote.id))]
    assert stored == [0, 1234, 100, *[None] * len(bad)]


def test_the_intro_comes_before_the_first_pair_and_the_outro_after_the_last(api, browser):
    words = "**Rules** <script>x</script> [a](javascript:x) [b](https://club.example)"
    api.make_set(2, intro=words, outro="*Merci*")
    intro = browser.open("/s/s")
    assert (
        "<strong>Rules</strong> &lt;script&gt;" in intro.text and 'name="token"' not in intro.text
    )
    assert 'href="https://club.example"' in intro.text and 'href="javascript' not in intro.text
    assert 'name="token"' in intro.send().text
    browser.open("/s/s", "token").send(choice="skip")
    browser.client.delete_cookie("facemash_session")
    ending = re.search(r'data-ending="exhausted"(.*?)</section>', browser.get("/s/s").text, re.S)[1]
    assert "hidden" not in ending.partition(">")[0] and "<em>Merci</em>" in ending
