import io
import re

import pytest

from facemash.web.public import ranking


def tiles(page):
    """Each tile's place and title."""
    found = re.findall(r'data-place="(\d+)".*?class="name">([^<]+)', page.text, re.DOTALL)
    return [(int(place), title) for place, title in found]


def vote(api, *matches):
    table = "winner,loser\n" + "\n".join(matches)
    assert api.send_form("/sets/s/import", file=(io.BytesIO(table.encode()), "v.csv")).json


def test_equal_ratings_share_a_place_on_every_page_and_in_a_search(api, browser, monkeypatch):
    monkeypatch.setattr(ranking, "_TILES", 3)
    ids = api.make_set(6)
    vote(api, "p0,p1", "p2,p3")
    first, second = (browser.get(f"/s/s/ranking?page={number}") for number in (1, 2))
    assert [place for place, _ in tiles(first) + tiles(second)] == [1, 1, 3, 3, 5, 5]
    assert "Joint first" in first.text
    assert tiles(browser.get("/s/s/ranking?q=P1")) == [(5, "p1")]
    assert "<b>#5</b>" in browser.get(f"/s/s/items/{ids[1]}").text


def test_a_search_finds_credits_and_never_a_hidden_picture(api, browser):
    one, other, *_ = api.make_set()
    vote(api, "p0,p1")
    for item in (one, other):
        api("PATCH", f"/sets/s/items/{item}", {"credit": "Émile Archive"})
    assert tiles(browser.get("/s/s/ranking?q=archive+émile")) == [(1, "p0"), (4, "p1")]
    api("PATCH", f"/sets/s/items/{one}", {"hidden": True})
    assert tiles(browser.get("/s/s/ranking?q=archive")) == [(3, "p1")]
    nothing = browser.get("/s/s/ranking?q=<b>%00").text
    assert "Nothing here matches “&lt;b&gt;”" in nothing and "<b>”" not in nothing


@pytest.mark.parametrize(
    ("settings", "query", "is_gallery"),
    [
        ({}, "", True),
        ({}, "?view=table", False),
        ({}, "?sort=score", False),
        ({"culling": True}, "", False),
        ({"culling": True}, "?view=gallery", True),
    ],
)
def test_which_layout_is_shown(api, browser, settings, query, is_gallery):
    api.make_set(**settings)
    for address in ("ranking", "ranking/live"):
        page = browser.get(f"/s/s/{address}{query}").text
        assert ('class="gallery' in page, 'class="standings' in page) == (
            is_gallery,
            not is_gallery,
        )


def test_a_closed_set_looks_like_a_result_with_its_doubt(api, browser):
    api.make_set()
    vote(api, "p0,p1")
    assert "In the lead" in browser.get("/s/s/ranking").text
    api("PATCH", "/sets/s", {"status": "closed"})
    page = browser.get("/s/s/ranking").text
    assert all(words in page for words in ("The results", "Winner", "It was close"))
    assert "Have your say" not in page


def test_only_a_maintainer_is_told_that_more_votes_would_change_little(app, api, admin, browser):
    api.make_set(2)
    vote(api, *["p0,p1"] * 40)
    with app.app_context():
        ranking.scoring.refresh("s")
    assert "More votes will" in admin.get("/s/s/ranking?view=table").text
    for layout in ("table", "gallery"):
        assert "More votes will" not in browser.get(f"/s/s/ranking?view={layout}").text


def test_a_pictures_page_unfurls_with_its_own_title_and_preview(api, browser):
    item = api.make_set()[2]
    page = browser.get(f"/s/s/items/{item}").text
    assert 'property="og:title" content="p2"' in page
    assert f'property="og:image" content="http://localhost/media/{item}/card.jpg"' in page
