import subprocess
import sys
import threading

import pytest
from PIL import Image

from facemash.imaging.memory import MemoryBudget

from ..support import CHECKOUT

RENDER_UNDER_A_CAP = """
import pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from concurrent.futures import ThreadPoolExecutor
from facemash.imaging import render
from tests.imaging.samples import limits

def width(name):
    return render(pathlib.Path(name).read_bytes(), limits()).width

with ThreadPoolExecutor(6) as pool:
    print(*pool.map(width, sys.argv[1:]))
"""


def test_a_job_waits_until_there_is_room_for_it():
    budget, started = MemoryBudget(100), threading.Event()

    def second_job():
        with budget.reserve(60):
            started.set()

    waiter = threading.Thread(target=second_job)
    with budget.reserve(60):
        waiter.start()
        assert not started.wait(0.05)
    waiter.join()
    assert started.is_set()


def test_room_is_given_back_when_a_job_fails_even_one_larger_than_the_budget():
    budget = MemoryBudget(100)

    for _ in range(2):
        with pytest.raises(KeyError), budget.reserve(500):
            raise KeyError


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this cap")
@pytest.mark.slow
def test_huge_pictures_arriving_together_fit_in_a_gigabyte(tmp_path):
    jpeg, png = tmp_path / "200-megapixels.jpg", tmp_path / "50-megapixels.png"
    Image.new("RGB", (16320, 12240), "teal").save(jpeg)
    Image.new("RGB", (8160, 6120), "teal").save(png, compress_level=1)

    result = subprocess.run(
        [sys.executable, "-W", "error", "-c", RENDER_UNDER_A_CAP, jpeg, *[png] * 5],
        cwd=CHECKOUT,
        capture_output=True,
        text=True,
    )

    assert result.stdout.split() == ["16320", *["8160"] * 5], result.stderr
