import csv
import io
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from facemash.rating.elo import Rule
from tests.support import pictures
from tests.support.http import Client

VOTES_EACH = 40


def table(installation, name):
    printed = installation.call("export", "crowd", name).stdout
    return list(csv.DictReader(io.StringIO(printed.removeprefix("\ufeff"))))


def test_sixteen_clients_through_two_servers_lose_nothing(installation, database_url):
    installation.settings["DATABASE_URL"] = database_url
    installation.add("crowd", pictures.named(20))
    servers = [installation.serve(), installation.serve()]

    def vote_a_lot(seed):
        rng, client, kept = random.Random(seed), Client(servers[0].url), []
        ballot = client.ballot("crowd")
        while len(kept) < VOTES_EACH:
            client.url = rng.choice(servers).url
            choice = rng.choice(["left", "right", "tie"])
            reply = client.vote("crowd", ballot, choice)
            assert reply.status == 201, reply.body
            if rng.random() < 0.1:
                client.url = rng.choice(servers).url
                assert client.vote("crowd", ballot, choice).status == 409
            if rng.random() < 0.1:
                reply = client.api("DELETE", f"/sets/crowd/votes/{reply.json['vote']['id']}")
                assert reply.status == 200, reply.body
            else:
                kept.append((ballot["left"]["id"], ballot["right"]["id"], choice))
            ballot = reply.json["ballot"]
        return kept

    with ThreadPoolExecutor(16) as pool:
        acknowledged = [vote for kept in pool.map(vote_a_lot, range(16)) for vote in kept]

    log = table(installation, "votes")
    assert sorted((v["left_id"], v["right_id"], v["winner"]) for v in log) == sorted(acknowledged)
    ratings = {f"p{number}": 1500.0 for number in range(20)}
    for vote in log:
        result = {"left": 1, "tie": 0.5, "right": 0}[vote["winner"]]
        left, right = vote["left"], vote["right"]
        ratings[left], ratings[right] = Rule().play(ratings[left], ratings[right], result)
    stored = {row["title"]: float(row["elo"]) for row in table(installation, "ranking")}
    assert stored == pytest.approx(ratings, abs=1e-9)
    installation.call("check")
