def test_a_script_that_knows_only_the_first_fields_leaves_the_later_settings_alone(api, admin):
    api.make_set(preset="cull")
    fields = admin.open("/admin/sets/s/settings", "question").fields.to_dict()
    later = ("shown-", "culling", "full_resolution")
    first = {name: value for name, value in fields.items() if not name.startswith(later)}
    admin.client.post("/admin/sets/s/settings", data=first | {"title": "Renamed"})
    now = api("GET", "/sets/s").json
    assert (now["title"], now["culling"], now["full_resolution"]) == ("Renamed", True, True)
