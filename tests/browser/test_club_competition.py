"""A month at a camera club. One member uses a browser; the rest are simulated, over HTTP."""

from collections import Counter
from urllib.parse import urlsplit

from tests.browser.steps import as_uploads, assert_sound, choose, expect
from tests.support import pictures
from tests.support.http import Client

MEMBERS = [f"Member {number}" for number in range(1, 26)]
VOTES = 6
NARROW = {"width": 320, "height": 640}


def photo(seed):
    return pictures.picture(seed, (90, 60), "JPEG")


def press(tab, name, role="button"):
    with tab.expect_navigation():
        tab.get_by_role(role, name=name).first.click()


def open_tab_of_the_set(tab, name):
    tab.get_by_role("navigation", name="This set").get_by_role("link", name=name).click()


def send(phone, title, content=None):
    phone.get_by_label("Picture", exact=True).set_input_files(
        as_uploads({"IMG.jpg": content or photo(title)})
    )
    phone.get_by_label("Title").fill(title)
    phone.get_by_label("I may use this picture").check()
    phone.get_by_role("button", name="Send").click()


def enter(phone, title):
    send(phone, title)
    expect(phone.locator(".entries li", has_text=title)).to_contain_text("Waiting for approval")


def set_up_two_categories(organiser):
    """Returns the members' personal links."""
    organiser.get_by_role("link", name="New set").click()
    organiser.get_by_label("Title").fill("Colour")
    organiser.get_by_label("A contest night").check()
    organiser.get_by_label("People send in their own pictures").check()
    assert_sound(organiser)
    press(organiser, "Create set")
    open_tab_of_the_set(organiser, "Guests")
    organiser.get_by_label("Names").fill("\n".join(MEMBERS))
    press(organiser, "Invite by name")
    press(organiser, "Print the cards", "link")
    assert_sound(organiser)
    lines = organiser.locator("textarea").input_value().splitlines()
    press(organiser, "Back", "link")

    open_tab_of_the_set(organiser, "Settings")
    organiser.get_by_label("Votes per voter").fill(str(VOTES))
    organiser.get_by_text("Your words").click()
    organiser.get_by_label("Before the first pair").fill("Taken **this year**, by you.")
    press(organiser, "Save")
    settings = organiser.url
    press(organiser, "Copy this set", "link")
    organiser.get_by_label("Title").fill("Mono")
    press(organiser, "Make the copy")
    press(organiser, "Start taking entries")
    organiser.goto(settings)
    organiser.get_by_text("Your words").click()
    organiser.get_by_label("Then go on to").select_option(label="Mono")
    assert_sound(organiser)
    press(organiser, "Save")
    press(organiser, "Start taking entries")
    return dict(line.split("\t") for line in lines)


def enter_from_a_phone(phone):
    expect(phone.locator(".own-words strong")).to_have_text("this year")
    expect(phone.get_by_label("Credit")).to_have_value("Member 1")
    send(phone, "Notes", b"not a picture")
    expect(phone.get_by_role("alert")).to_contain_text("not a picture")
    phone.get_by_label("Picture", exact=True).set_input_files(as_uploads({"a.jpg": photo("Draft")}))
    expect(phone.get_by_role("img", name="Preview")).to_be_visible()
    assert_sound(phone)
    enter(phone, "Draft")
    press(phone, "Replace", "link")
    enter(phone, "Harbour")
    enter(phone, "Orchard")
    expect(phone.locator(".entries h2")).to_have_text(["Harbour", "Orchard"])
    assert_sound(phone)
    press(phone, "Next: Mono", "link")
    enter(phone, "Stairs")
    enter(phone, "Fog")


def vote_for_the_best(member, slug, items, name):
    """Everyone prefers the picture that was entered earlier. Returns the pictures seen."""
    seen, order = [], [*items]
    while ballot := member.ballot(slug):
        left, right = ballot["left"]["id"], ballot["right"]["id"]
        assert name not in (items[left]["credit"], items[right]["credit"])
        member.vote(slug, ballot, "left" if order.index(left) < order.index(right) else "right")
        seen += [left, right]
    return seen


def test_25_members_enter_two_categories_vote_and_see_the_winners(site, open_tab):
    organiser = site.sign_in(open_tab(f"{site.url}/admin"))
    links = set_up_two_categories(organiser)
    assert [*links] == MEMBERS
    phone = open_tab(links["Member 1"], "phone", offline_at_times=True, viewport=NARROW)
    enter_from_a_phone(phone)
    phone.context.clear_cookies()
    others = {name: Client(site.url) for name in MEMBERS[1:]}
    for name, member in others.items():
        for slug in ("colour", "mono"):
            member.get(urlsplit(links[name]).path.replace("colour", slug))
            for title in (f"{name} {slug} A", f"{name} {slug} B"):
                assert member.enter(slug, f"{title}.jpg", photo(title)).status == 201

    for slug in ("colour", "mono"):
        organiser.goto(f"{site.url}/admin/sets/{slug}/guests")
        expect(organiser.locator("#stage")).to_contain_text("50 entries wait for approval")
        press(organiser, "Review what waits", "link")
        press(organiser, "Approve Member 2 ")
        if slug == "colour":
            assert_sound(organiser)
        press(organiser, "Approve all 49")
        press(organiser, "Open voting")

        listed = site.maintainer.api("GET", f"/sets/{slug}/items").json["items"]
        items, shown = {item["id"]: item for item in listed}, Counter()
        assert Counter(item["credit"] for item in listed) == dict.fromkeys(MEMBERS, 2)
        phone.goto(links["Member 1"])
        if slug == "mono":
            press(phone, "Next: Mono", "link")
        press(phone, "Start")
        for _ in range(VOTES):
            shown.update(pair := choose(phone, "left"))
            assert "Member 1" not in [items[item]["credit"] for item in pair]
            if slug == "colour" and shown.total() == 2:
                assert_sound(phone)
        expect(phone.get_by_role("heading", name="Thank you for voting!")).to_be_visible()
        for name, member in others.items():
            shown.update(vote_for_the_best(member, slug, items, name))
        assert len(shown) == 50 and max(shown.values()) <= 2 * shown.total() / 50

        open_tab_of_the_set(organiser, "Guests")
        expect(organiser.locator("#turnout")).to_contain_text("25 started voting, 25 finished")
        if slug == "colour":
            organiser.get_by_text("Member 2", exact=True).click()
            assert_sound(organiser)
        press(organiser, "Close voting", "link")
        press(organiser, "Close voting and reveal")
        for _ in range(10):
            organiser.keyboard.press("ArrowRight")
        press(organiser, "Show the ranking to everyone")
        winner = Client(site.url).api("GET", f"/sets/{slug}/export/results?format=json").json[0]
        assert winner["credit"] in MEMBERS and winner["wins"] > winner["losses"]
        phone.goto(f"{site.url}/s/{slug}/ranking")
        expect(phone.get_by_role("main")).to_contain_text(winner["title"])


def test_entering_in_french_without_a_script(site, open_tab):
    slug = site.make_set({}, status="entries", entries_per_voter=1)
    phone = open_tab(f"{site.url}/s/{slug}", "phone", locale="fr-FR", java_script_enabled=False)
    press(phone, "Proposer une image", "link")
    phone.locator("#file").set_input_files(as_uploads({"IMG.jpg": photo(1)}))
    phone.get_by_label("Titre").fill("Brume")
    phone.get_by_role("checkbox").check()
    press(phone, "Envoyer")
    expect(phone.locator(".entries")).to_contain_text("En attente de validation")
    press(phone, "Retirer")
    assert site.maintainer.api("GET", f"/sets/{slug}/items").json["total"] == 0
