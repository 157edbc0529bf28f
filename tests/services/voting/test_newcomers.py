import itertools

import pytest

from facemash.services.ranking import scoring
from tests.support.sets import Voter, ids_of, import_text, make_set


@pytest.mark.usefixtures("site")
def test_a_newcomer_gets_clear_pairs_until_they_have_answered_a_few_rightly():
    ids = make_set(20, mode="smart")
    rows = [f"{a},{b}" for a, b in itertools.combinations(ids, 2)]
    import_text("\n".join(["winner,loser", *rows * 4]))
    scoring.refresh("s")
    best_first = [*ids.values()]

    def clear_pairs(is_careful):
        voter, count = Voter(), 0
        for _ in range(24):
            left, right = map(best_first.index, ids_of(ballot := voter.turn().ballot))
            voter.vote("left" if (left < right) == is_careful else "right", ballot)
            count += abs(left - right) > 10
        return count

    assert 1 <= clear_pairs(is_careful=True) <= 2
    assert clear_pairs(is_careful=False) >= 5
