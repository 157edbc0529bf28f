import pytest

from tests.browser import other_browsers
from tests.support import pictures
from tests.support.processes import wait_for

ON_SHOW = """[...document.querySelectorAll("#ballot:not(.waiting) .pair.ready img")]"""


@pytest.mark.parametrize("start", [other_browsers.webkit, other_browsers.firefox])
def test_a_voting_journey(site, network, tmp_path, start):
    slug = site.make_set(pictures.named(8, (900, 600)))
    with start(tmp_path) as browser:

        def pair():
            return wait_for(
                lambda: browser.evaluate(f"{ON_SHOW}.map(i => i.src.split('/').at(-2))")
            )

        def says(selector, words):
            wait_for(lambda: words in browser.text(selector))

        browser.open(f"{network.url}/s/{slug}")
        first = pair()
        one, other = browser.evaluate(f"{ON_SHOW}.map(i => i.getBoundingClientRect().toJSON())")
        assert one["width"] == pytest.approx(other["width"], abs=1)
        assert one["width"] == pytest.approx(1.5 * one["height"], rel=0.01)
        assert 0.4 < one["width"] / browser.evaluate("innerWidth") < 0.5
        browser.click(".pick.right")
        says("#changes", "+25")

        browser.click("#enlarge")
        wait_for(lambda: browser.evaluate("document.querySelector('.pane img').naturalWidth"))
        browser.click("[data-view=close]")

        network.spoil("drop replies")
        second = pair()
        browser.press("t")
        says("#trouble", "has not arrived yet")
        browser.open(f"{network.url}/s/{slug}/ranking")
        says("#delivery", "has not arrived yet")
        network.mend()
        says("#delivery", "has arrived")
        says("#vote-count", "2 votes")
        assert site.log(slug) == [(*first, "right"), (*second, "tie")]

        browser.back()
        pair()
        browser.click("#undo")
        says("#trouble", "that pair again")
        assert (pair(), site.log(slug)) == (second, [(*first, "right")])
