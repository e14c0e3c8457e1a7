"""The pages that a run of a plan has to fetch, and what came of each.

Both are appended to shelves, so a run that was killed or stopped goes on where it was. A request that holds a
password is not stored. It is made again from the page that led to it.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote_plus

from pydantic import BaseModel, ConfigDict

from pared.services.fetch_plans.model import Path
from pared.services.jobs.job import Job
from pared.services.jobs.job_store import Row
from pared.services.scraping.forms import Request

_TASKS, _VISITS = "tasks", "visits"


class Task(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    path: Path
    request: Request | None
    index: int = 0
    parent: int | None = None
    """The task whose page led to this one."""
    place: int = 0
    """Its position among the tasks that the parent's page leads to."""
    thread: int = 0
    """Tells the pages of one answer from those of another."""
    number: int = 1
    offered: bool = True
    """False if no page offered it, so that it may lie past the end."""
    once: bool = False
    secret: bool = False
    """Whether it sends a form with a password."""
    inherited: Row = {}
    """What the lists on the way here said of this page's record."""


class Visit(BaseModel):
    failure: str = ""
    mark: str = ""
    """The same for a page that comes again in its thread."""
    records: list[str] = []
    """A key for each record that the page lists."""
    total: int | None = None
    """The number of records that the page states for its whole thread."""
    passed_over: int = 0
    """Records on the page from which the plan took nothing."""
    unturned: bool = False
    """Whether the list goes on, though the plan has not been taught to turn its pages."""
    lacks: list[str] = []
    """Fields that the wrapper did not find."""


class Frontier:
    def __init__(self, job: Job, secrets: Sequence[str]) -> None:
        self._secrets = secrets
        stored = (Task.model_validate_json(row["task"]) for row in job.saved(_TASKS))
        self.tasks = [task.model_copy(update={"index": at}) for at, task in enumerate(stored)]
        self.visits = _visits_of_version_1(job.checkpoint or {})
        self.visits |= {row["task"]: Visit.model_validate(row["visit"]) for row in job.saved(_VISITS)}
        self.threads: dict[int, list[Task]] = defaultdict(list)
        for task in self.tasks:
            self.threads[task.thread].append(task)
        self._known = {self._key(task) for task in self.tasks}
        self.waiting = deque(task for task in self.tasks if task.index not in self.visits)

    def add(self, found: Iterable[Task]) -> dict[str, list[Row]]:
        """Queue the tasks that are new, and return them as rows for their shelf."""
        rows = []
        for task in found:
            if self._key(task) not in self._known:
                self._known.add(self._key(task))
                task.index = len(self.tasks)
                task.thread = task.thread if task.number > 1 else task.index + 1
                self.tasks.append(task)
                self.threads[task.thread].append(task)
                self.waiting.append(task)
                stored = task.model_copy(update={"request": None}) if self._is_secret(task) else task
                rows.append({"task": stored.model_dump_json(exclude_defaults=True)})
        return {_TASKS: rows}

    def note(self, task: Task, visit: Visit) -> dict[str, list[Row]]:
        self.visits[task.index] = visit
        return {_VISITS: [{"task": task.index, "visit": visit.model_dump(exclude_defaults=True)}]}

    def recover_requests(self, parent: Task, found: Sequence[Task]) -> None:
        """Give the tasks that lack their request the one that their parent's page now leads to."""
        for task in (each for each in self.tasks if each.parent == parent.index and each.request is None):
            alike = [each for each in found if (each.path, each.number) == (task.path, task.number)]
            same = (each for each in alike if len(alike) == 1 or each.place == task.place)
            task.request = next((each.request for each in same), None)
            self._known.add(self._key(task))

    def failed(self) -> list[Task]:
        return [self.tasks[index] for index, visit in self.visits.items() if visit.failure]

    def visits_in(self, thread: int) -> list[Visit]:
        return [self.visits[task.index] for task in self.threads[thread] if task.index in self.visits]

    def lineage(self, task: Task) -> Iterator[Task]:
        """The tasks that led to this one, the nearest first."""
        while task.parent is not None:
            yield (task := self.tasks[task.parent])

    def _key(self, task: Task) -> object:
        """A form's tokens differ each time that it is read, so it is known by the page that has it."""
        if task.number == 1 and task.request and task.request.body is not None and task.once:
            return task.path, task.parent
        return task.path, task.request or task.index

    def _is_secret(self, task: Task) -> bool:
        """A site may repeat the password in its links, as it does the rest of a query."""
        if task.request is None or not self._secrets:
            return False
        sent = f"{task.request.url} {(task.request.body or b'').decode(errors='replace')}"
        texts = (sent, unquote_plus(sent), unquote_plus(sent, "latin-1"))
        return task.secret or any(secret in text for secret in self._secrets for text in texts)


def _visits_of_version_1(checkpoint: Row) -> dict[int, Visit]:
    """Such a job only counted the tasks that it had done, so their threads cannot be held to a total."""
    visits = {index: Visit(total=0) for index in range(checkpoint.get("done", 0))}
    if checkpoint.get("failed"):
        visits[0].failure = " ".join(checkpoint["lines"])
    return visits
