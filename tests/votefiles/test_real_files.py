import csv
from collections import Counter, defaultdict

import pytest

from facemash.rating.elo import Rule
from tests.votefiles.samples import read


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


@pytest.fixture(scope="module")
def llmfao(real_data):
    return read((real_data / "votes" / "llmfao.csv").read_bytes()).votes


def test_llmfao_has_its_published_counts(llmfao):
    assert len(llmfao) == 8931
    assert len({name for vote in llmfao for name in (vote.left, vote.right)}) == 59
    assert len({vote.voter for vote in llmfao}) == 124
    assert sum(vote.result == 0.5 for vote in llmfao) == 3471


def test_llmfao_gives_the_published_elo_ratings(llmfao, real_data):
    rule = Rule(start=1000, k=4)
    ratings = defaultdict(lambda: rule.start)
    for vote in llmfao:
        played = rule.play(ratings[vote.left], ratings[vote.right], vote.result)
        ratings[vote.left], ratings[vote.right] = played
    golden = rows_of(real_data / "votes" / "llmfao-golden.csv")
    expected = {row["item"]: float(row["score"]) for row in golden if row["algorithm"] == "elo"}
    assert dict(ratings) == pytest.approx(expected, abs=1e-6)


def test_all_our_ideas_gives_the_wins_and_losses_of_its_own_report(real_data):
    file = read((real_data / "votes" / "allourideas-votes.csv").read_bytes())
    ideas = rows_of(real_data / "votes" / "allourideas-ideas.csv")
    wins = Counter(vote.left if vote.result else vote.right for vote in file.votes)
    losses = Counter(vote.right if vote.result else vote.left for vote in file.votes)
    # Ideas that were never shown are listed too, one of them with the same text as another.
    shown = {idea["Idea Text"].strip(): idea for idea in ideas if idea["Losses"] != "0"}
    assert wins == {text: int(idea["Wins"]) for text, idea in shown.items()}
    assert losses == {text: int(idea["Losses"]) for text, idea in shown.items()}
    assert file.reading.notes[0].startswith("Left out 55 rows marked as not valid")


def test_the_tone_mapping_study_is_read_with_its_observers_and_scenes(real_data):
    path = real_data / "votes" / "tone-mapping.csv"
    votes = read(path.read_bytes()).votes
    assert [vote[1:4] for vote in votes] == [
        (row["condition_A"], row["condition_B"], int(row["is_A_selected"])) for row in rows_of(path)
    ]
    assert len(votes) == 1213
    assert len({vote.voter for vote in votes}) == 18
    assert len({vote.prompt for vote in votes}) == 5
