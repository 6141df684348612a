"""A scheduler's jobs by name."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from .builtin import heartbeat, prune_history
from .cron import Cron
from .declaration import Job
from .errors import InvalidArgument, UnknownName


class Jobs(dict[str, Job]):
    """One thread may add a job while another goes through them, so that gets a copy."""

    fetch: Callable[[str], Job | None] | None = None
    """In the process of an isolated run, imports a job that the host has."""

    def __init__(self, jobs: Iterable[Job], crons: Mapping[str, str]) -> None:
        """These and the built-in ones, with `crons` in place of the declared."""
        self._crons = crons
        self.aliases: dict[str, str] = {}
        """Today's name for each former one."""
        self.update({each.name: self._timed(each) for each in (heartbeat, prune_history)})
        self._built_in = {prune_history.name}
        jobs = [jobs] if isinstance(jobs, Job) else list(jobs)
        for job in jobs:
            if job is not heartbeat:
                self.add(job)
            else:
                self[job.name] = self.pop(job.name)
        # The host's own come first in every list.
        self.update(
            {
                name: self.pop(name)
                for name in (*([] if heartbeat in jobs else [heartbeat.name]), *self._built_in)
            }
        )

    def add(self, job: Job) -> None:
        if not isinstance(job, Job):
            raise InvalidArgument("jobs", f"{job!r} is not a job: decorate it with @job('name', 'cron')")
        for name in {job.name, *job.aliases} - self._built_in:
            if twin := self.get(self.aliases.get(name, name)):
                places = " and ".join(each.place.replace(":", ".") for each in (twin, job))
                raise InvalidArgument("name", f"duplicate job name {name!r}, in {places}: rename one")
        if job.name in self._built_in:
            self._built_in.remove(job.name)
            del self[job.name]
        self.aliases = self.aliases | dict.fromkeys(job.aliases, job.name)
        self[job.name] = self._timed(job)

    def find(self, name: str) -> Job | None:
        """Also by a former name."""
        found = self.get(name) or self.get(self.aliases.get(name, ""))
        if not found and self.fetch and (found := self.fetch(name)):
            self[name] = found
        return found

    def named(self, job: str | Job) -> Job:
        name = job.name if isinstance(job, Job) else job
        if not isinstance(name, str) or not (found := self.find(name)):
            raise UnknownName("job", name, self)
        return found

    def today(self, job: str | Job) -> str:
        """The name of a job, by whichever name it is given. Anything else stays as it is."""
        name = job.name if isinstance(job, Job) else job
        return self.aliases.get(name, name) if isinstance(name, str) else name

    def own(self) -> dict[str, Job]:
        """Without the built-in ones."""
        return {
            name: job for name, job in self.items() if name != heartbeat.name and name not in self._built_in
        }

    def check_crons(self) -> None:
        """Not before the start, since a job may yet be added."""
        for name in self._crons.keys() - self.keys():
            raise UnknownName("job", name, self)

    def _timed(self, job: Job) -> Job:
        if job.name not in self._crons:
            return job
        return replace(job, cron=Cron.parse(self._crons[job.name], (job.timing or job).timezone), every=None)

    def __iter__(self) -> Iterator[str]:
        return iter([*super().keys()])

    def keys(self) -> Any:
        return dict.fromkeys(self).keys()

    def values(self) -> Any:
        return [*super().values()]

    def items(self) -> Any:
        return [(job.name, job) for job in self.values()]
