"""How the gateway shows a page: a level without scripts, and a view. Either may be left to the user's own."""

from dataclasses import dataclass, replace
from typing import Self

from extractors.levels import Ladder, Level
from extractors.settings import Settings, View
from pared.portal.settings.controls import CHOICES, LEVELS
from pared.users.preferences import Preferences
from pared_i18n.messages import Message

OWN = "auto"


@dataclass(frozen=True, slots=True)
class Mode:
    """In an address it is `LEVEL` or `LEVEL.VIEW`, where the level may be `auto`."""

    level: Level | None = None
    view: View | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises `ValueError`."""
        level, _, view = text.partition(".")
        return cls(None if level == OWN else Level(level), View(view) if view else None)

    def __str__(self) -> str:
        return f"{self.level or OWN}{f'.{self.view}' if self.view else ''}"

    def level_for(self, preferences: Preferences, site: str, default: Level, ladder: Ladder) -> Level:
        """A user who has chosen no level gets the lightest pages, unless the default is itself scriptless."""
        own = self.level or preferences.site_level(site) or preferences.level
        if own is None and "scripts" not in ladder.filters(default):
            return Level.READER
        return ladder.highest(own or default, Level.NO_SCRIPTS)

    def settings(self, preferences: Preferences, level: Level, imposed: Level, ladder: Ladder) -> Settings:
        """Whatever the user's filters and the operator's order of levels, nothing here can run or play."""
        if self.view:
            preferences = preferences.model_copy(update={"view": self.view})
        settings = preferences.settings(ladder.highest(level, imposed), ladder, imposed=imposed)
        needed = {"scripts", "media"}
        return replace(
            settings, switched_on=settings.switched_on | needed, switched_off=settings.switched_off - needed
        )


def mode_choices(ladder: Ladder) -> dict[str, str]:
    whole = {Level.NO_SCRIPTS: Message("The whole page")}
    levels = [level for level in ladder.levels if "scripts" in ladder.filters(level)]
    return (
        {OWN: Message("As in my settings")}
        | {str(Mode(level, View.PAGE)): whole.get(level, LEVELS[level]) for level in levels}
        | {str(Mode(None, view)): CHOICES["view"][view] for view in View if view is not View.PAGE}
    )
