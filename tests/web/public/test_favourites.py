import io
import re

import pytest
from PIL import Image

from facemash.imaging import render_collage
from tests.support import pictures
from tests.web.conftest import Api, Browser, Tab


def follow_taste(voter, liked):
    """Answers every pair for the picture that comes first in `liked`. Returns the votes' ids."""
    cast = []
    while ballot := voter("GET", "/sets/s/ballot").json["ballot"]:
        choice = min(("left", "right"), key=lambda side: liked.index(ballot[side]["id"]))
        reply = voter("POST", "/sets/s/votes", {"token": ballot["token"], "choice": choice})
        cast.append(reply.json["vote"]["id"])
    return cast


def picks(voter):
    found = voter("GET", "/sets/s/picks").json
    return found["votes"], found["agreement"], [item["id"] for item in found["items"]]


def share(voter):
    page = Tab(voter.client, voter.client.get("/s/s/favourites"), "csrf_token").send().text
    return re.search(r'id="link" readonly value="([^"]+)', page)[1]


def test_favourites_come_from_own_votes_and_agreement_from_everyone_elses(app, api, visitor):
    items = api.make_set(7)
    assert picks(visitor) == (0, None, [])
    follow_taste(visitor, items)
    assert picks(visitor) == (21, None, items[:5])

    rebel = Api(app)
    follow_taste(rebel, items[::-1])
    assert picks(rebel) == (21, 0, items[:1:-1])
    for _ in range(2):
        follow_taste(Api(app), items)
    assert picks(visitor) == (21, 1, items[:5])
    assert "“p6”, where the crowd prefers “p0”" in rebel.client.get("/s/s").text
    assert "boldest" not in visitor.client.get("/s/s").text


def test_undone_votes_and_hidden_pictures_are_left_out(api, visitor):
    items = api.make_set(2)
    [vote] = follow_taste(visitor, items)
    visitor("DELETE", f"/sets/s/votes/{vote}")
    follow_taste(visitor, items[::-1])
    assert picks(visitor) == (1, None, [items[1]])
    api("PATCH", f"/sets/s/items/{items[1]}", {"hidden": True})
    assert picks(visitor) == (1, None, [])


@pytest.mark.parametrize("settings", [{"results": "hidden"}, {"arena": True}])
def test_hidden_results_and_arenas_give_away_neither_the_crowd_nor_a_name(app, api, settings):
    items = api.make_set(pictures.outputs(["alpha", "omega"], ["cat", "dog"]), **settings)
    for voter in (Api(app), Api(app)):
        follow_taste(voter, items)
    found = voter("GET", "/sets/s/picks").json
    assert found["agreement"] is None and {item["title"] for item in found["items"]} == {""}
    for page in ("/s/s", share(voter)):
        assert not re.search("alpha|omega|crowd", voter.client.get(page).text)


def test_a_shared_link_names_no_voter_and_follows_the_set(app, api, visitor, browser):
    items = api.make_set(4)
    follow_taste(Api(app), items)
    follow_taste(visitor, items)
    link = share(visitor)
    page = browser.get(link)
    assert visitor.client.get_cookie("facemash_voter").value[:16] not in link + page.text
    assert re.findall(r'class="name" dir="auto">(\w+)', page.text) == ["p0", "p1", "p2"]
    assert "100%" in page.text and 'id="link"' not in page.text
    address = re.search(r'property="og:image" content="([^"]+)', page.text)[1]
    preview = browser.get(address).data
    assert Image.open(io.BytesIO(preview)).size == (1200, 630)
    assert browser.get(link.replace(".6.100.", ".7.100.")).status_code == 404

    api("PATCH", f"/sets/s/items/{items[0]}", {"hidden": True})
    api("PATCH", "/sets/s", {"results": "hidden"})
    assert not re.search(f"{items[0]}|100%", browser.get(link).text)
    assert browser.get(address).data != preview
    for closed in ({"invite_only": True}, {"invite_only": False, "visibility": "private"}):
        api("PATCH", "/sets/s", closed)
        assert browser.get(link).status_code == browser.get(address).status_code == 404


def test_there_is_nothing_to_share_before_a_choice(app, api):
    api.make_set()
    assert Browser(app).submit("/s/s/favourites").status_code == 409


@pytest.mark.parametrize("count", range(1, 6))
def test_a_preview_shows_every_picture_whatever_its_shape(count):
    colours = [(250, 0, 0), (0, 250, 0), (0, 0, 250), (250, 250, 0), (0, 250, 250)][:count]
    renditions = []
    for colour, size in zip(
        colours, [(1, 1), (900, 60), (60, 400), (40, 30), (30, 40)], strict=False
    ):
        Image.new("RGB", size, colour).save(buffer := io.BytesIO(), "WEBP")
        renditions.append(buffer.getvalue())
    sheet = Image.open(io.BytesIO(render_collage([(each, 1) for each in renditions])))
    sheet = sheet.point(lambda v: 250 * (v > 220))
    assert set(colours) <= {colour for pixels, colour in sheet.getcolors() if pixels > 1000}


def test_only_its_owner_gets_the_owners_view_of_a_shared_link(app, api, visitor):
    follow_taste(visitor, api.make_set())
    link = share(visitor)
    assert "Your link" in visitor.client.get(link).text
    assert "Your link" not in Browser(app).get(f"{link}?own=1").text


@pytest.mark.parametrize("captions", [True, False])
def test_under_hidden_results_a_texts_author_is_named_only_with_captions(api, visitor, captions):
    api("POST", "/sets", {"slug": "s", "results": "hidden", "captions": captions})
    added = api("POST", "/sets/s/items", {"texts": ["Oak", "Elm"]}).json["added"]
    for item in added:
        api("PATCH", f"/sets/s/items/{item['id']}", {"credit": "Émile"})
    visitor.vote()
    assert ("Émile" in visitor.client.get("/s/s/favourites").text) == captions
