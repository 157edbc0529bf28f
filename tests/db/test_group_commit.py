import time
from concurrent.futures import ThreadPoolExecutor

from facemash.db.group_commit import GroupCommit


def test_jobs_that_arrive_together_share_a_commit_and_each_get_their_own_outcome():
    groups = []

    def commit(key, jobs):
        groups.append(jobs)
        time.sleep(0.005)
        return [ValueError(job) if job % 7 == 0 else (key, job) for job in jobs]

    queue = GroupCommit(commit)

    def submit(job):
        try:
            return queue.submit("ab"[job % 2], job)
        except ValueError as refusal:
            return refusal.args

    with ThreadPoolExecutor(16) as pool:
        outcomes = [*pool.map(submit, range(400))]
    assert outcomes == [(job,) if job % 7 == 0 else ("ab"[job % 2], job) for job in range(400)]
    assert sorted(job for group in groups for job in group) == [*range(400)]
    assert max(map(len, groups)) >= 4
