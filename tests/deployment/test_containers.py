"""What can be checked of the Dockerfile and compose.yaml without a container engine."""

import json
import re
import subprocess
import sys
import tomllib
from urllib.parse import urlsplit

import pytest

from facemash.cli import serving
from facemash.settings import defaults
from tests.support import CHECKOUT


def read(name):
    return (CHECKOUT / name).read_text(encoding="utf-8")


def instructions(name):
    """The arguments of the Dockerfile's instructions of one kind."""
    return re.findall(rf"^{name} (.*)", read("Dockerfile").replace("\\\n", ""), re.MULTILINE)


@pytest.fixture
def services():
    yaml = pytest.importorskip("yaml", reason="needs PyYAML: run `make dev`")
    return yaml.safe_load(read("compose.yaml"))["services"]


@pytest.mark.parametrize(
    "name", ["Dockerfile", "compose.yaml", "deploy/facemash.service", "docs/deployment.md"]
)
def test_every_named_setting_exists(name):
    named = set(re.findall(r"FACEMASH_([A-Z_]+)", read(name)))
    assert named
    assert named <= defaults().keys()


def test_the_image_has_one_volume_for_its_data_and_does_not_run_as_root():
    [user], [volume], [environment] = map(instructions, ("USER", "VOLUME", "ENV"))
    assert int(user) > 0
    assert f"FACEMASH_DATA_DIR={volume}" in environment.split()


def test_the_image_is_built_from_files_and_extras_that_exist():
    admitted = re.findall(r"^!(.*)", read(".dockerignore"), re.MULTILINE)
    assert [name for name in admitted if not (CHECKOUT / name).exists()] == []
    project = tomllib.loads(read("pyproject.toml"))["project"]
    assert {project["readme"], *project.get("license-files", [])} <= set(admitted)
    [extras] = re.findall(r'"\.\[(.*)\]"', read("Dockerfile"))
    assert set(extras.split(",")) == project["optional-dependencies"].keys()


def test_the_images_command_listens_where_nginx_looks():
    _, command, *options = json.loads(*instructions("CMD"))
    assert command == serving.serve.name
    serve = serving.serve.make_context(command, options).params
    assert serve["host"] == "0.0.0.0"
    assert instructions("EXPOSE") == [str(serve["port"])]
    assert f":{serve['port']}/healthz" in instructions("HEALTHCHECK")[0]
    assert f"server app:{serve['port']};" in read("deploy/nginx/nodes.compose.conf")


def test_the_images_health_check_follows_the_site(installation):
    server = installation.serve()
    _, flag, program = json.loads(instructions("HEALTHCHECK")[0].partition("CMD")[2])
    check = [sys.executable, flag, program.replace(":8000", f":{server.port}")]
    assert subprocess.run(check, capture_output=True).returncode == 0
    (installation.data_dir / "uploads").rmdir()
    assert subprocess.run(check, capture_output=True).returncode == 1


def test_the_app_points_at_services_that_it_waits_for(services):
    app = services["app"]
    names = ("FACEMASH_DATABASE_URL", "FACEMASH_RATELIMIT_STORAGE_URL", "AWS_ENDPOINT_URL")
    urls = (re.sub(r"\$\{.*?\}", "secret", app["environment"][name]) for name in names)
    assert {urlsplit(url).hostname for url in urls} == app["depends_on"].keys() <= services.keys()
    assert app["deploy"]["replicas"] == 2


def test_only_nginx_is_published_and_its_files_exist(services):
    assert [name for name, service in services.items() if "ports" in service] == ["nginx"]
    ours = [mount.partition(":")[0] for mount in services["nginx"]["volumes"] if mount[0] == "."]
    assert [(CHECKOUT / name).is_file() for name in ours] == [True, True]


def test_no_secret_has_a_default_and_the_manual_names_each(services):
    for service in services.values():
        for name, value in service.get("environment", {}).items():
            if re.search("SECRET|PASSWORD|DATABASE_URL", name):
                assert re.search(r"\$\{\w+:\?", value), name
    variables = set(re.findall(r"\$\{(\w+)", read("compose.yaml")))
    assert [name for name in variables if f"{name}=" not in read("docs/deployment.md")] == []
