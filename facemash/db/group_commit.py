"""Lets threads that arrive together share one transaction, and so one flush to disk."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class _Ticket(Generic[Job, Result]):
    def __init__(self, job: Job) -> None:
        self.job = job
        self.outcome: Result | BaseException | None = None
        self.called = threading.Lock()
        self.called.acquire()


class GroupCommit(Generic[Job, Result]):
    """`commit(key, jobs)` returns each job's result or exception, once all are durable.

    There is no worker thread. The first caller commits for everyone waiting under its key,
    then hands that role to the first who arrived meanwhile.
    """

    def __init__(self, commit: Callable[[str, list[Job]], list[Result | Exception]]) -> None:
        self._commit = commit
        self._guard = threading.Lock()
        self._waiting: dict[str, list[_Ticket[Job, Result]]] = {}

    def submit(self, key: str, job: Job) -> Result:
        ticket: _Ticket[Job, Result] = _Ticket(job)
        with self._guard:
            has_leader = key in self._waiting
            self._waiting.setdefault(key, []).append(ticket)
        if has_leader:
            ticket.called.acquire()
        if ticket.outcome is None:
            self._lead(key)
        if isinstance(ticket.outcome, BaseException):
            raise ticket.outcome
        assert ticket.outcome is not None
        return ticket.outcome

    def _lead(self, key: str) -> None:
        with self._guard:
            group, self._waiting[key] = self._waiting[key], []
        outcomes: list[Result | BaseException]
        try:
            outcomes = [*self._commit(key, [ticket.job for ticket in group])]
        except BaseException as error:
            outcomes = [error] * len(group)
        for ticket, outcome in zip(group, outcomes, strict=True):
            ticket.outcome = outcome
            ticket.called.release()
        with self._guard:
            if self._waiting[key]:
                self._waiting[key][0].called.release()
            else:
                del self._waiting[key]
