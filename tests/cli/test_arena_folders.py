import csv
import io

import pytest
from click.testing import CliRunner

from facemash.cli import main
from tests.support import pictures


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Returns what the command said, and the contenders."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FACEMASH_DATA_DIR", str(tmp_path / "data"))

    def run(files, *given):
        pictures.write(tmp_path, files)
        done = CliRunner().invoke(main, ["add", "s", *given, "--arena"], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        ranking = CliRunner().invoke(main, ["export", "s", "ranking"]).stdout
        rows = csv.DictReader(io.StringIO(ranking.removeprefix("\ufeff")))
        return done.output, {row["title"] for row in rows}

    return run


@pytest.mark.parametrize("given", [["run"], ["run/a", "run/b", "run/grid.png"]])
def test_a_picture_beside_the_contenders_is_refused(add, given):
    files = pictures.outputs(["run/a", "run/b"], ["001"]) | pictures.outputs(["run"], ["grid"])
    said, contenders = add(files, *given)
    assert "Refused grid.png: This lies beside" in said and contenders == {"a", "b"}


@pytest.mark.parametrize(
    "given",
    [
        ["run"],
        ["run/a", "run/b"],
        ["run/a/samples", "run/b/samples"],
        ["run/a/samples/1.png", "run/b/samples/1.png"],
    ],
)
def test_folders_of_one_name_stay_apart(add, given):
    assert add(pictures.outputs(["run/a/samples", "run/b/samples"], ["1"]), *given)[1] == {"a", "b"}


def test_a_zip_or_a_folder_can_be_one_contender(add):
    assert add({"a.zip": pictures.zipped(pictures.named(1))}, "a.zip")[1] == {"a"}
    assert add(pictures.outputs("b", ["p0"]), "b")[1] == {"a", "b"}


def test_names_in_prompts_csv_that_match_nothing_are_reported(add):
    files = pictures.outputs(["run/a", "run/b"], ["cat"]) | {"run/prompts.csv": b"name,text\nx,Hm"}
    said, _ = add(files, "run")
    assert "prompts.csv: Names that match a picture so far: 0 of 1." in said
    assert "no text for “cat”" in said and "names “x”, but no picture" in said
