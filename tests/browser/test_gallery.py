from tests.browser.steps import assert_sound, expect
from tests.support import pictures
from tests.support.http import Client


def test_the_gallery_shows_movement_and_searches_on_a_narrow_phone(site, open_tab):
    slug, voter = site.make_set(pictures.named(2)), Client(site.url)
    first = voter.ballot(slug)
    vote = voter.vote(slug, first).json["vote"]["id"]
    narrow = {"width": 320, "height": 568}
    tab = open_tab(f"{site.url}/s/{slug}/ranking", "phone", viewport=narrow)
    expect(tab.locator(".leader")).to_have_attribute("data-key", first["left"]["id"])

    again = voter.api("DELETE", f"/sets/{slug}/votes/{vote}").json["ballot"]
    voter.vote(slug, again, "right")
    expect(tab.locator(".leader")).to_have_attribute("data-key", first["right"]["id"])
    expect(tab.locator(".movement")).to_have_text(["▲1", "▼1"])
    expect(tab.get_by_role("img", name="Up by 1")).to_be_visible()
    assert_sound(tab)

    tab.get_by_role("searchbox").fill("p1")
    tab.keyboard.press("Enter")
    expect(tab.locator(".gallery .name")).to_have_text(["p1"])
