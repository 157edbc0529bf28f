"""Visitors who vote on a real server without pause, and remember what it told them."""

import random
import threading

from tests.support.http import Client
from tests.support.processes import wait_for
from tests.support.sql import reading

_RESULTS = {"left": 1, "tie": 0.5, "right": 0}


class Crowd:
    """Votes inside `with crowd.voting(url)`. A visitor whose connection breaks goes home."""

    def __init__(self, slug, size=4):
        self._slug, self._size = slug, size
        self._going_home = threading.Event()
        self._threads = []
        # By vote id: left, right and result.
        self.acknowledged = {}
        self.refusals = []
        # Votes that reached the server and got no answer.
        self.in_doubt = []

    def voting(self, url):
        self._going_home.clear()
        self._threads = [
            threading.Thread(target=self._visit, args=(url,)) for _ in range(self._size)
        ]
        return self

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exception):
        self.go_home()

    def go_home(self):
        self._going_home.set()
        for thread in self._threads:
            thread.join()

    def wait_for_votes(self, count):
        target = len(self.acknowledged) + count
        wait_for(lambda: len(self.acknowledged) >= target, 120)

    def send_again(self, url):
        """As a browser retries: the vote either counts now, or is found to have counted."""
        while self.in_doubt:
            client, ballot, choice = self.in_doubt.pop()
            client.url = url
            reply = client.vote(self._slug, ballot, choice)
            assert reply.status == 201 or reply.json["error"]["code"] == "ballot_used", reply.body
            self._note(reply, ballot, choice)

    def _visit(self, url):
        ballot = None
        while not self._going_home.is_set():
            try:
                if ballot is None:
                    client = Client(url)
                    reply = client.api("GET", f"/sets/{self._slug}/ballot")
                else:
                    choice = random.choice([*_RESULTS])
                    reply = client.vote(self._slug, ballot, choice)
            except OSError as error:
                if ballot and not isinstance(error, ConnectionRefusedError):
                    self.in_doubt.append((client, ballot, choice))
                return
            if reply.status == 201:
                self._note(reply, ballot, choice)
            elif reply.status != 200:
                self.refusals.append((reply.status, reply.json["error"]["code"]))
            ballot = reply.json.get("ballot")

    def _note(self, reply, ballot, choice):
        vote = ballot["left"]["id"], ballot["right"]["id"], _RESULTS[choice]
        if self.acknowledged.setdefault(int(reply.json["vote"]["id"]), vote) is not vote:
            self.refusals.append((reply.status, "one id for two votes"))


def logged_votes(app):
    """The votes that visitors cast, in the form of `Crowd.acknowledged`."""
    with app.app_context():
        rows = reading().all(
            "SELECT v.id, l.public_id, r.public_id, v.result FROM votes v"
            " JOIN contenders l ON l.id = v.left_id JOIN contenders r ON r.id = v.right_id"
            " WHERE v.pair IS NOT NULL"
        )
    return {row[0]: row[1:] for row in rows}
