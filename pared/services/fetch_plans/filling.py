"""Forms in plans: recording how one was filled in, and filling it in again."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from extractors.dom.siblings import similarity
from extractors.wrappers.text import bare_label
from pared.services.fetch_plans.model import Filling, Parameter, Plan, PlanError
from pared.services.scraping.forms import Button, Field, Form, Option, Request
from pared.services.scraping.forms.matching import match_values, misspelt

_SAME_ACTION_BONUS, _LEAST_FIT = 0.4, 0.7

type Given = Mapping[str, Sequence[str]]


def shown_fields(form: Form) -> list[Field]:
    return [field for field in form.fields if field.type not in ("hidden", "file")]


def nickname_for(field: Field) -> str:
    """A group of boxes is labelled by its first, so its name says more."""
    is_group = field.type in ("checkbox", "radio") and field.label == field.options[0].label
    words = bare_label(field.name.lstrip("0123456789_") if is_group or not field.label else field.label)
    return "-".join(words.split()[:4]).replace("=", "") or "value"


def learn_filling(
    form: Form, values: Given, nicknames: Mapping[str, str], button: Button | None
) -> tuple[Filling, dict[str, Parameter]]:
    """A password is always a parameter, and its value is not kept."""
    fixed, named, parameters = {}, {}, {}
    for field in shown_fields(form):
        value, secret = tuple(values.get(field.name, field.default)), field.type == "password"
        if secret or field.name in nicknames:
            nickname = "-".join(nicknames.get(field.name, "").replace("=", " ").split()) or nickname_for(
                field
            )
            if nickname in parameters:
                raise PlanError(f"Two fields have the nickname “{nickname}”.")
            named[field.name] = nickname
            choices = {option.value: option.label for option in field.options}
            parameters[nickname] = Parameter(
                default=None if secret else value, choices=choices, multiple=field.multiple, secret=secret
            )
        elif value != field.default or any(value):
            fixed[field.name] = value
    filling = Filling(
        action=urlsplit(form.action).path,
        fields=tuple(field.name for field in shown_fields(form)),
        values=fixed,
        parameters=named,
        button=_name(button) if button else "",
    )
    return filling, parameters


def _name(button: Button) -> str:
    return f"{button.name}={button.value}" if button.name else button.label


def nickname_in(plan: Plan, typed: str) -> str | None:
    """Nicknames may be typed in any letter case."""
    known = {nickname.casefold(): nickname for nickname in plan.parameters}
    return typed if typed in plan.parameters else known.get(typed.strip().casefold())


def settle(plan: Plan, given: Given) -> dict[str, list[str]]:
    """Every parameter's value for one run."""
    values = {name: list(each.default) for name, each in plan.parameters.items() if each.default is not None}
    for typed, value in given.items():
        if (nickname := nickname_in(plan, typed)) is None:
            raise PlanError(
                f"the plan has no parameter “{typed}”; it has {', '.join(plan.parameters) or 'none'}"
            )
        parameter = plan.parameters[nickname]
        if len(value) > 1 and not parameter.multiple:
            raise PlanError(f"the parameter “{nickname}” takes one value")
        for each in value:
            if meant := misspelt(each, [Option(*choice) for choice in parameter.choices.items()]):
                raise PlanError(f"“{nickname}” cannot be “{each}”; did you mean “{meant}”?")
        values[nickname] = list(value)
    if missing := [nickname for nickname in plan.parameters if nickname not in values]:
        raise PlanError(f"the parameter “{missing[0]}” needs a value")
    return values


def fill(filling: Filling, forms: Sequence[Form], given: Given) -> tuple[Form, Request]:
    def fit(form: Form) -> float:
        names = frozenset(field.name for field in shown_fields(form))
        same = similarity(names, frozenset(filling.fields))
        return same + _SAME_ACTION_BONUS * (urlsplit(form.action).path == filling.action)

    form = max(forms, key=fit, default=None)
    if form is None or fit(form) < _LEAST_FIT:
        raise PlanError(f"the page no longer has the form that was sent to {filling.action}")
    fields = {field.name: field for field in form.fields}
    chosen = match_values(form, {name: given[nickname] for name, nickname in filling.parameters.items()})
    for name, nickname in filling.parameters.items():
        if name not in fields:
            raise PlanError(f"the form no longer has the field for “{nickname}”")
        offered = [option.value for option in fields[name].options]
        if offered and (strange := [value for value in chosen[name] if value not in offered]):
            raise PlanError(
                f"“{nickname}” cannot be “{strange[0]}”; the form offers {', '.join(offered[:20])}"
            )
    button = next((each for each in form.buttons if _name(each) == filling.button), None)
    return form, form.request({**filling.values, **chosen}, button)
