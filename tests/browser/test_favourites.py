from tests.browser.steps import assert_sound, expect, pair_on, press
from tests.support import pictures


def test_from_the_front_page_to_a_shared_link_by_keyboard_in_french_at_320_px(site, open_tab):
    slug = site.make_set(pictures.named(6, (600, 400)))
    narrow = {"viewport": {"width": 320, "height": 568}, "locale": "fr-FR"}
    tab = open_tab(site.url, **narrow)
    pair_on(tab)
    assert_sound(tab)
    tab.evaluate("scrollTo(0, 0)")
    for _ in range(10):
        press(tab, "ArrowLeft")
    expect(tab.locator("#peek img").first).to_be_visible()
    expect(tab.get_by_role("link", name="Vos préférées sont prêtes")).to_be_visible()
    assert_sound(tab)
    tab.get_by_role("link", name="Vos préférées").press("Enter")
    expect(tab.locator("#sheet")).to_contain_text("10 votes")
    assert_sound(tab)
    tab.keyboard.press("ArrowLeft")
    tab.keyboard.press("Escape")
    assert site.votes(slug) == 10
    tab.evaluate("scrollTo(0, 0)")
    for _ in range(5):
        press(tab, "ArrowRight")
    expect(tab.locator("#mine")).to_contain_text("15 votes")
    titles = tab.locator("#mine .name").all_inner_texts()
    assert_sound(tab)

    tab.locator("#mine").get_by_role("button", name="Partager").press("Enter")
    friend = open_tab(tab.locator("#link").input_value(), **narrow)
    assert titles and friend.locator(".top .name").all_inner_texts() == titles
    for each in (tab, friend):
        assert_sound(each)


def test_offline_the_favourites_say_so_and_stay_on_the_page(site, open_tab):
    slug = site.make_set(pictures.named(6))
    tab = open_tab(f"{site.url}/s/{slug}", offline_at_times=True)
    for _ in range(10):
        press(tab, "ArrowLeft")
    tab.locator("#peek:has(img)").click()
    expect(tab.locator("#sheet")).to_be_visible()
    tab.context.set_offline(True)
    for control in ("#sheet .share", "#peek"):
        tab.locator(control).press("Enter")
        expect(tab.locator("#trouble")).to_contain_text("No connection")
        expect(tab.locator("#sheet")).to_be_hidden()
    assert tab.url == f"{site.url}/s/{slug}"
