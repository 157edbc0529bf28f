"""Seeded random sequences of what voters and networks do. The page must agree with the log.

TEST_VOTING_SEEDS=100 runs more of them.
"""

import os
import random

import pytest

from tests.browser.network import FAULTS
from tests.browser.steps import until
from tests.support import pictures

SEEDS = range(int(os.environ.get("TEST_VOTING_SEEDS", 4)))
STEPS = 45
UNDO_DEPTH = 5
QUOTA = 8
KEYS = {"left": "ArrowLeft", "right": "ArrowRight", "tie": "t", "skip": "s"}
# Past the page's guard against a key's bounce.
BETWEEN_KEYS_MS = 120

# Looks and presses in one go, so that nothing can change in between. Returns what was seen.
LOOK = """key => {
    const part = selector => document.querySelector(selector);
    const isLive = part("#ballot:not(.waiting) .stage:not([hidden]) .pair.ready");
    const images = [...document.querySelectorAll(".pick img")];
    const seen = {
        pair: isLive && images.map(image => image.src.split("/").at(-2)),
        ending: part("[data-ending]:not([hidden])")?.dataset.ending ?? null,
        canUndo: part("#undo").matches(":enabled:not([aria-disabled=true])"),
        canSkip: !part("#skip").disabled,
        votes: part("#votes-cast")?.textContent ?? null,
        words: part("#trouble").textContent,
    };
    if (key) document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    return seen;
}"""


class Voter:
    """Acts in one browser, and remembers what they meant, from the screen alone."""

    def __init__(self, rng, site, slug, network, open_tab):
        self.rng, self.site, self.slug, self.network = rng, site, slug, network
        self.url = f"{network.url}/s/{slug}"
        self.open_tab = open_tab
        self.tabs = [open_tab(self.url, offline_at_times=True)]
        self.given = []
        # Places in `given`.
        self.standing = []
        self.undone_pairs = []

    @property
    def tab(self):
        return self.tabs[0]

    @property
    def meant(self):
        return [self.given[place] for place in self.standing]

    def look(self, key=None):
        self.tab.wait_for_timeout(BETWEEN_KEYS_MS)
        seen = self.tab.evaluate(LOOK, key)
        assert "not counted" not in seen["words"] and "Nothing was undone" not in seen["words"]
        if "that pair again" in seen["words"] and seen["pair"]:
            assert set(seen["pair"]) in self.undone_pairs
        return seen

    def vote(self):
        choice = self.rng.choice(list(KEYS))
        seen = self.look(KEYS[choice])
        if seen["pair"] and (choice != "skip" or seen["canSkip"]):
            self.standing.append(len(self.given))
            self.given.append((*seen["pair"], choice))

    def undo(self):
        if self.look("u")["canUndo"]:
            self.undone_pairs.append(set(self.given[self.standing.pop()][:2]))

    def spoil(self):
        self.network.spoil(self.rng.choice(FAULTS))

    def mend(self):
        self.network.mend()
        for tab in self.tabs:
            tab.evaluate("dispatchEvent(new Event('online'))")

    def reload(self):
        self.tab.reload()

    def leave_and_go_back(self):
        self.tab.goto(f"{self.url}/ranking")
        self.tab.go_back()

    def switch_tab(self):
        if len(self.tabs) == 1:
            self.tabs.append(self.open_tab(self.url, beside=self.tab, offline_at_times=True))
        self.tabs.reverse()

    def close_tab(self):
        self.switch_tab()
        self.tabs.pop().close()

    def check(self):
        """Once the network is whole, the log holds what was meant and every tab shows it."""
        self.mend()
        until(self.tab, lambda: self.site.log(self.slug) == self.meant)
        for tab in self.tabs:
            until(tab, lambda tab=tab: self.agrees(tab.evaluate(LOOK)))
        assert self.site.log(self.slug) == self.meant

    def agrees(self, seen):
        votes = sum(choice != "skip" for _, _, choice in self.meant)
        answered = [{left, right} for left, right, _ in self.meant]
        since = self.given[self.standing[-1] + 1 :] if self.standing else []
        may_undo = bool(answered) and len({frozenset(vote[:2]) for vote in since}) < UNDO_DEPTH
        if seen["votes"] is not None and votes == QUOTA:
            is_right = seen["ending"] == "quota"
        elif len(answered) == 15:
            is_right = seen["ending"] == "exhausted"
        else:
            is_right = seen["pair"] and set(seen["pair"]) not in answered
        return (
            is_right
            and seen["votes"] in (None, str(votes))
            and seen["canUndo"] == may_undo
            and "arrived yet" not in seen["words"]
            and "…" not in seen["words"]
        )


WEIGHTS = {
    Voter.vote: 16,
    Voter.undo: 7,
    Voter.spoil: 4,
    Voter.mend: 3,
    Voter.reload: 2,
    Voter.leave_and_go_back: 2,
    Voter.switch_tab: 3,
    Voter.close_tab: 1,
    Voter.check: 3,
}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_page_agrees_with_the_log(site, network, open_tab, seed):
    rng = random.Random(seed)
    slug = site.make_set(pictures.named(6), votes_per_voter=QUOTA if seed % 2 else None)
    voter = Voter(rng, site, slug, network, open_tab)
    voter.check()
    voter.vote()
    for step in [*rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS), Voter.check]:
        try:
            step(voter)
        finally:
            print(step.__name__, network.state[0], len(voter.meant), len(site.log(slug)))
    assert voter.given
