import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

from facemash.db.group_commit import GroupCommit
from facemash.services import background
from facemash.web.server.lane import Lane


def test_jobs_on_the_lane_and_on_threads_each_get_their_own_outcome():
    groups, gate = [], Event()

    def commit(key, jobs):
        groups.append(jobs)
        return [ValueError(job) if job % 7 == 0 else (key, job) for job in jobs]

    queue = GroupCommit(commit, background.do_other_work)

    def submit(job):
        try:
            return queue.submit("ab"[job % 2], job)
        except ValueError as refusal:
            return refusal.args

    async def crowd(pool):
        lane, loop = Lane(), asyncio.get_running_loop()
        held = lane.run(gate.wait)
        jobs = [lane.run(partial(submit, job)) for job in range(200)]
        gate.set()
        jobs += [loop.run_in_executor(pool, submit, job) for job in range(200, 400)]
        return (await asyncio.gather(held, *jobs))[1:]

    with ThreadPoolExecutor(8) as pool:
        outcomes = asyncio.run(crowd(pool))
    assert outcomes == [(job,) if job % 7 == 0 else ("ab"[job % 2], job) for job in range(400)]
    assert sorted(job for group in groups for job in group) == [*range(400)]
    assert max(sum(job < 200 for job in group) for group in groups) >= 8
