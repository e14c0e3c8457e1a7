"""A plan as it is stored: a tree of steps from each entry point. Like a wrapper, it can hold no code."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from extractors.wrappers import Wrapper, WrapperError
from extractors.wrappers.files import File, FileSection
from extractors.wrappers.model import Place
from pared.services.scraping.user_input import web_address

DEEPEST = 30

type Path = tuple[int, ...]
"""Which entry point, and which of the steps after it, and so on."""


class Control(FileSection):
    """A link or a button."""

    text: str = ""
    url: str = ""
    place: Place | None = None
    """Finds it when neither its text nor its address is the same."""


class Collection(FileSection):
    """Links that belong together. Those that the site adds later are included."""

    title: str = ""
    place: Place
    patterns: tuple[str, ...] = ()
    """Addresses in which `*` stands for one part of the path, or for one value of the query."""
    also: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()


class Filling(FileSection):
    """Hidden fields, and others that are not named here, are sent as the page has them."""

    action: str
    fields: tuple[str, ...] = ()
    """With `action`, they tell this form from the page's others."""
    values: dict[str, tuple[str, ...]] = Field({})
    parameters: dict[str, str] = Field({})
    """The nickname of each field whose value is given when the plan is run."""
    button: str = ""


class Thread(FileSection):
    """How the pages of one answer lead to each other."""

    controls: tuple[Control, ...] = ()
    """More than one if the first page is laid out differently from the others."""
    variables: dict[str, int] = Field({})
    """What each number in the request grows by. The one in the path has the empty name."""
    second: dict[str, int] = Field({})
    """Their values on the second page, since the first often has none."""
    enumerate: bool = False
    """Whether to go on counting where a page has no such control, until nothing new comes."""


class Step(FileSection):
    open: Annotated[str, AfterValidator(web_address)] | None = None
    link: Control | None = None
    links: Collection | None = None
    submit: Filling | None = None
    thread: Thread | None = None
    wrapper: Wrapper | None = None
    """Reads this step's own pages. Each row is added to the results of the page that its record links to."""
    then: tuple["Step", ...] = Field((), max_length=100)
    """The pages of a step that has none after it are the plan's results."""

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if sum(each is not None for each in (self.open, self.link, self.links, self.submit)) != 1:
            raise ValueError("a step has one of open, link, links and submit")
        return self


class Parameter(FileSection):
    default: tuple[str, ...] | None = None
    """Without one, each run must give a value."""
    choices: dict[str, str] = Field({})
    """The values that the form offered, each with its label."""
    multiple: bool = False
    secret: bool = False


class Plan(File):
    format: Literal["pared-plan"]
    version: Literal[1]
    parameters: dict[str, Parameter] = Field({})
    steps: tuple[Step, ...] = Field(min_length=1, max_length=1000)

    def walk(self) -> Iterator[tuple[Path, Step]]:
        """Each step before those that follow it."""
        waiting: list[tuple[Path, Step]] = [((at,), step) for at, step in enumerate(self.steps)]
        waiting.reverse()
        while waiting:
            path, step = waiting.pop()
            yield path, step
            waiting += [((*path, at), after) for at, after in enumerate(step.then)][::-1]

    @model_validator(mode="after")
    def _whole(self) -> Self:
        for path, step in self.walk():
            if len(path) > DEEPEST:
                raise ValueError(f"steps may follow each other {DEEPEST} deep at most")
            if len(path) == 1 and step.open is None:
                raise ValueError("a first step must open an address")
            for nickname in step.submit.parameters.values() if step.submit else ():
                if nickname not in self.parameters:
                    raise ValueError(f"the parameter {nickname!r} is used but not listed")
        return self


class PlanError(WrapperError):
    """A step cannot be taught or taken. Its message is written for the user."""


def read_plan(data: bytes | str) -> Plan:
    return Plan.read(data, "plan")
