"""Someone known only by a cookie is listed as Visitor 1, Visitor 2 and so on."""

from sqlalchemy import Engine, event

from tests.release.test_releases import RELEASES, unpack
from tests.support.sets import Voter, import_text, make_set
from tests.support.sql import reading


def test_each_set_numbers_its_own_visitors(site):
    make_set(4)
    make_set(4, slug="other")
    for slug in ("s", "other", "s"):
        voter = Voter(slug=slug)
        voter.vote("skip")
        voter.vote("left")
    labels = [label for (label,) in reading().all("SELECT label FROM voters ORDER BY id")]
    assert labels == ["Visitor 1", "Visitor 1", "Visitor 2"]


def test_a_first_vote_takes_no_more_steps_among_many_voters(make_app):
    steps = []

    def count_steps(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 1)

    def steps_of_a_first_vote():
        ballot = (voter := Voter()).turn().ballot
        steps.clear()
        voter.vote("left", ballot)
        return len(steps)

    with make_app().app_context():
        a, b, *_ = make_set(4)
        event.listen(Engine, "checkout", count_steps)
        try:
            among_few = steps_of_a_first_vote()
            import_text("winner,loser,voter\n" + "".join(f"{a},{b},v{n}\n" for n in range(1000)))
            assert 0 < steps_of_a_first_vote() < among_few + 500
        finally:
            event.remove(Engine, "checkout", count_steps)


def test_an_upgraded_set_gives_no_number_twice(make_app, tmp_path):
    unpack(RELEASES[0], tmp_path)
    with make_app(DATA_DIR=tmp_path / "data").app_context():
        numbers = reading().all(
            "SELECT CAST(substr(label, 9) AS INTEGER), visitors FROM voters"
            " JOIN sets ON sets.id = set_id WHERE key LIKE 'visitor:%'"
        )
    assert numbers
    assert all(0 < given <= last for given, last in numbers)
