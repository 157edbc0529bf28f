"""Polls that arrive together share one request, and nobody can tell."""

import asyncio

import pytest
from flask import request_started

from facemash.web.server.gateway import Gateway

LIVE, JSON = "/s/s/ranking/live", "/api/v1/sets/s/ranking"


async def get(gateway, address, **headers):
    path, _, query = address.partition("?")
    scope = {"method": "GET", "http_version": "1.1", "client": ("127.0.0.1", 1)}
    scope |= {"raw_path": path.encode(), "query_string": query.encode()}
    scope["headers"] = [(n.replace("_", "-").encode(), v.encode()) for n, v in headers.items()]
    sent = []

    async def send(message):
        sent.append(message)
        # As a network would, so that the next request finds this one still open.
        await asyncio.sleep(0)

    await gateway(scope, None, send)
    return sent[0]["status"], sent[1]["body"]


@pytest.fixture
def gateway(app, api):
    api.make_set()
    app.config["THREADS"] = 2
    return Gateway(app, ("localhost", 80))


def together(*requests):
    async def run():
        return await asyncio.gather(*requests)

    return asyncio.run(run())


@pytest.mark.parametrize("address", [LIVE, JSON])
def test_a_room_of_viewers_costs_two_requests(app, gateway, address):
    calls = []
    with request_started.connected_to(lambda _: calls.append(1), app):
        replies = together(
            *(get(gateway, address, cookie=f"facemash_voter={n}") for n in range(50))
        )
    assert {status for status, _ in replies} == {200}
    assert len(calls) == 2


def test_each_gets_what_they_would_have_got_alone(app, gateway, admin):
    session = app.config["SESSION_COOKIE_NAME"]
    asked = [
        (LIVE, {}),
        (LIVE, {"accept_language": "fr-CA"}),
        (LIVE, {"accept_language": "en", "cookie": "facemash_language=fr"}),
        (LIVE, {"accept_encoding": "gzip, br"}),
        (LIVE, {"cookie": f"{session}=forged"}),
        (f"{LIVE}?view=table", {}),
        (f"{LIVE}?view=table", {"cookie": f"{session}={admin.client.get_cookie(session).value}"}),
        (f"{JSON}?limit=1", {}),
        (JSON, {}),
        (JSON, {"authorization": "Bearer unknown"}),
        ("/s/other/ranking/live", {"accept_language": "fr"}),
    ]
    alone = [together(get(gateway, address, **headers))[0] for address, headers in asked]
    crowd = together(*(get(gateway, address, **headers) for address, headers in asked * 2))
    assert crowd[:-1] == (alone * 2)[:-1]
    assert crowd[-1][0] == 404


def test_results_are_hidden_even_from_polls_that_are_already_waiting(api, gateway):
    async def hide():
        api("PATCH", "/sets/s", {"results": "hidden"})

    assert together(get(gateway, LIVE))[0][0] == 200
    _, waiting, _, later = together(
        get(gateway, JSON), get(gateway, LIVE), hide(), get(gateway, LIVE)
    )
    assert waiting[0] == later[0] == 403
