import pytest


def test_typed_settings_are_stored_in_one_spelling(api):
    origins = ["HTTPS://Club.Example/", "https://club.example:443", "http://[::1]:8080"]
    api.make_set(1, embed_origins=origins, allow=["undo", "tie", "tie"], next_set=" ")
    stored = api("GET", "/sets/s").json
    assert stored["embed_origins"] == ["https://club.example", "http://[::1]:8080"]
    assert (stored["allow"], stored["next_set"]) == (["tie", "undo"], None)


@pytest.mark.parametrize(
    "wrong",
    [
        {"embed_origins": ["*"]},
        {"embed_origins": ["https://club.example/page"]},
        {"embed_origins": ["https://a.example; script-src *"]},
        {"allow": ["left"]},
        {"entries_per_voter": -1},
        {"next_set": "//elsewhere"},
        {"voter_parameter": "lang"},
        {"intro": "x" * 10_001},
    ],
    ids=lambda wrong: next(iter(wrong)),
)
def test_a_wrong_setting_is_refused(api, wrong):
    assert api("POST", "/sets", {"slug": "s", **wrong}).status_code == 400


def test_only_maintainers_read_the_completion_code(api, visitor):
    api("POST", "/sets", {"slug": "s", "completion": "C0DE"})
    assert api("GET", "/sets/s").json["completion"] == "C0DE"
    assert "C0DE" not in visitor("GET", "/sets/s").text + visitor("GET", "/sets").text


def test_a_draft_is_unseen_until_its_opening_time(app, api, visitor):
    app.config["CLOCK"] = lambda: 1_800_000_000 - 1
    api.make_set(status="draft", opens_at="2027-01-15T08:00:00Z")
    assert visitor("GET", "/sets").json["sets"] == []
    assert visitor("GET", "/sets/s/ballot").status_code == 404
    app.config["CLOCK"] = lambda: 1_800_000_000
    assert visitor("GET", "/sets/s").json["status"] == "open"
    assert visitor.vote().status_code == 201


def test_a_refused_change_of_a_picture_saves_none_of_it(api):
    [item] = api.make_set(1)
    before = api("GET", "/sets/s/items").json
    changes = {"title": "New", "approved": False, "hidden": False}
    assert api("PATCH", f"/sets/s/items/{item}", changes).status_code == 400
    assert api("GET", "/sets/s/items").json == before


def test_every_mistake_is_reported_at_once(api, admin):
    api.make_set(1)
    wrong = {"title": " ", "top_k": 0, "voter_parameter": "lang"}
    message = api("PATCH", "/sets/s", wrong).json["error"]["message"]
    assert all(f"{name}: " in message for name in wrong)
    typed = wrong | {"votes_per_voter": "many", "floor": "1700"}
    assert sorted(admin.open("/admin/sets/s/settings").send(**typed).marked) == sorted(typed)
