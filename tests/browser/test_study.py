"""A paid study, from the participants' links to the log."""

from collections import Counter

from tests.browser.steps import assert_sound, choose, expect, pair_on
from tests.support import pictures

SIZE = (300, 200)
FILES = {
    f"{method}/{scene}.png": pictures.picture(method + scene, SIZE)
    for method in ("_reference", "jpeg", "avif", "webp")
    for scene in ("lake", "wall")
}
STUDY = {"preset": "study", "arena": True, "votes_per_voter": 3}


def test_ten_simulated_participants_reach_the_log(site, open_tab):
    slug = site.make_set(FILES, **STUDY, intro="I **agree** to take part.", completion="C0DE")
    lost = open_tab(f"{site.url}/s/{slug}")
    expect(lost.get_by_role("heading", name="This link is incomplete")).to_be_visible()

    people = [f"participant-{number}" for number in range(10)]
    for number, person in enumerate(people):
        tab = open_tab(f"{site.url}/s/{slug}?PROLIFIC_PID={person}&SESSION_ID=x")
        tab.get_by_role("button", name="Start voting").click()
        for vote in range(3):
            assert "C0DE" not in tab.content()
            choose(tab, "left" if vote % 2 else "right")
            if number == vote == 0:
                expect(tab.locator("#reference img")).to_be_visible()
                expect(tab.locator("#skip, #undo, #enlarge")).to_have_count(0)
                assert_sound(tab)
        expect(tab.locator(".completion:visible")).to_contain_text("C0DE")
        tab.close()

    log = site.maintainer.api("GET", f"/sets/{slug}/export/log?format=json").json
    assert Counter(row["voter"] for row in log) == dict.fromkeys(people, 3)
    assert all(row["ms"] >= 250 and "_reference" not in row["left_file"] for row in log)


def test_exact_pictures_are_unscaled_or_not_shown(site, open_tab):
    slug = site.make_set(FILES, **STUDY | {"votes_per_voter": 1}, completion=f"{site.url}/ratings")
    tab = open_tab(f"{site.url}/s/{slug}?PROLIFIC_PID=1", device_scale_factor=2)
    pair_on(tab)
    sizes = tab.locator(".pair img").evaluate_all("all => all.map(i => [i.width, i.height])")
    assert sizes == [[150, 100]] * 3

    tab.set_viewport_size({"width": 320, "height": 330})
    expect(tab.locator("#too-small")).to_be_visible()
    tab.keyboard.press("ArrowLeft")
    tab.set_viewport_size({"width": 800, "height": 600})
    expect(tab.locator("#too-small")).to_be_hidden()
    choose(tab, "right")
    tab.get_by_role("link", name="Finish").click()
    tab.wait_for_url("**/ratings")
    log = site.maintainer.api("GET", f"/sets/{slug}/export/log?format=json").json
    assert [row["choice"] for row in log] == ["right"]
