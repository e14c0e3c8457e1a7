"""A lesson: the pages that a user has visited while teaching, how each was reached, and the example table."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel

from extractors.wrappers import Wrapper
from pared.services.fetch_plans.model import DEEPEST, Parameter, Plan, PlanError, Step
from pared.services.fetch_plans.table import Table

MOST_PAGES = 40


class LessonPage(BaseModel):
    """One page that was fetched."""

    url: str
    title: str
    charset: str | None
    parent: int | None = None
    step: Step | None = None
    """How it was reached. None for the second page of its parent's thread, or for a further example."""
    parameters: dict[str, Parameter] = {}
    numbers: dict[str, int] = {}
    """The numbers in its request, which may be a POST that must not be kept."""


class Picks(BaseModel):
    """An example table that is not being worked on, and what it has taught."""

    table: Table = Table()
    wrapper: Wrapper | None = None
    fault: str = ""


class Lesson(BaseModel):
    version: Literal[1] = 1
    visits: dict[int, LessonPage] = {}
    count: int = 0
    name: str = ""
    """Under which it was last saved."""
    cookies: list[dict[str, Any]] = []
    table: Table = Table()
    wrapper: Wrapper | None = None
    """What the table has taught so far."""
    fault: str = ""
    """Why it has taught nothing."""
    level: int | None = None
    """How many collections of links lead to the pages that the table is for."""
    other_levels: dict[int, Picks] = {}
    """A list and the pages that it links to have different fields, so each has a table of its own."""
    undo: Table | None = None
    """The table as it was before its last change."""
    crawl: str = ""
    """The job whose columns it is to correct, if any."""

    def focus(self, number: int) -> Table:
        """Make the table for this page's level the one that is worked on, and turn it to the page."""
        now = self._table_level()
        is_example = self.visits[self.stepped(number)].step is None
        wanted = now if is_example or self.table.old else self._level(number)
        if wanted != now:
            self.other_levels[now] = Picks(table=self.table, wrapper=self.wrapper, fault=self.fault)
            picks = self.other_levels.pop(wanted, Picks())
            self.table, self.wrapper, self.fault, self.undo = picks.table, picks.wrapper, picks.fault, None
        self.level = wanted
        self.table.turn_to(number)
        return self.table

    def picks(self) -> dict[int, Picks]:
        """The tables that have examples, by their levels in order."""
        own = Picks(table=self.table, wrapper=self.wrapper, fault=self.fault)
        every = sorted((self.other_levels | {self._table_level(): own}).items())
        return {level: each for level, each in every if each.table.pages() and (each.wrapper or each.fault)}

    def final_wrapper(self) -> Wrapper | None:
        """The one for the deepest pages, which are the results."""
        return next((each.wrapper for each in reversed(self.picks().values())), None)

    def particulars(self) -> list[str]:
        """Where it starts, the values that its forms were given, and its columns."""
        values = [
            f"{name}: {', '.join(given)}"
            for visit in self.visits.values()
            if visit.step and visit.step.submit
            for name, given in (
                visit.step.submit.values | {n: p.default for n, p in visit.parameters.items()}
            ).items()
            if given and any(given)
        ]
        columns = [name for each in self.picks().values() if each.wrapper for name in each.wrapper.columns]
        start = self.visits[min(self.visits)].url.partition("://")[2].rpartition("@")[2]
        return [start, *values, ", ".join(columns) or "no data picked"]

    def _level(self, number: int) -> int:
        steps = (self.visits[each].step for each in self._upwards(number))
        return sum(bool(step and step.links) for step in steps)

    def _table_level(self) -> int:
        return max(map(self._level, self.table.pages()), default=0) if self.level is None else self.level

    def add(self, visit: LessonPage) -> int:
        if len(self.visits) >= MOST_PAGES:
            raise PlanError(f"A lesson holds {MOST_PAGES} pages at most. Remove some first.")
        if visit.parent is not None and len(list(self._upwards(visit.parent))) >= DEEPEST:
            raise PlanError(f"Steps may follow each other {DEEPEST} deep at most.")
        self.visits[self.count] = visit
        self.count += 1
        return self.count - 1

    def stepped(self, number: int) -> int:
        """The visit itself, or the one whose thread it continues."""
        return next((each for each in self._upwards(number) if self.visits[each].step), number)

    def _upwards(self, number: int | None) -> Iterator[int]:
        while number is not None:
            yield number
            number = self.visits[number].parent

    def remove(self, number: int) -> None:
        """The visit, and all that was reached from it."""
        gone = [each for each in self.visits if number in self._upwards(each)]
        if not any(visit.step for each, visit in self.visits.items() if each not in gone):
            raise PlanError("A lesson needs an entry point.")
        visit = self.visits[number]
        above = self.visits[visit.parent] if visit.parent is not None else None
        if visit.step is None and above and above.step:
            above.step = above.step.model_copy(update={"thread": None})
        for each in gone:
            del self.visits[each]
            for table in (self.table, *(picks.table for picks in self.other_levels.values())):
                table.examples.pop(each, None)
        self.undo = None

    def after(self, number: int | None) -> list[int]:
        return [each for each, visit in self.visits.items() if visit.parent == number]

    def plan(self) -> Plan:
        """The wrappers for pages above the results go into their steps."""
        final = self.final_wrapper()
        wrappers = {
            self.stepped(page): each.wrapper
            for each in self.picks().values()
            if each.wrapper and final and each.wrapper.columns != final.columns
            for page in each.table.pages()
        }

        def steps(number: int | None) -> tuple[Step, ...]:
            found = ((each, self.visits[each].step) for each in self.after(number))
            return tuple(
                step.model_copy(update={"then": steps(each), "wrapper": wrappers.get(each)})
                for each, step in found
                if step
            )

        parameters = {name: each for visit in self.visits.values() for name, each in visit.parameters.items()}
        return Plan(format="pared-plan", version=1, parameters=parameters, steps=steps(None))
