"""A maintainer is told when a result is less than it seems."""

import io
import itertools

from facemash.services.ranking import scoring


def test_an_upload_of_only_junk_says_why_nothing_was_added(api):
    api.make_set(1)
    reply = api.upload({".DS_Store": b"x", "a.xmp": b"x"}).json
    assert reply["added"] == reply["rejected"] == []
    assert ["there were no pictures" in warning for warning in reply["warnings"]] == [True]
    assert "warnings" not in api.upload({"a.png": b"x"}).json


def test_a_culls_download_page_warns_until_the_best_are_settled(app, api, admin):
    def warns():
        with app.app_context():
            scoring.refresh("s")
        return "The best 2 are not settled yet" in admin.get("/admin/sets/s/transfer").text

    api.make_set(4, preset="cull", top_k=2)
    assert warns()
    wins = [f"p{a},p{b}" for a, b in itertools.combinations(range(4), 2)]
    votes = "\n".join(["winner,loser", *wins * 30]).encode()
    assert api.send_form("/sets/s/import", file=(io.BytesIO(votes), "v.csv")).status_code == 200
    assert not warns()
