"""A plan in words."""

from collections.abc import Iterator

from pared.services.fetch_plans.model import Plan, Step, Thread


def kind_of(step: Step) -> str:
    return "entry" if step.open else "link" if step.link else "collection" if step.links else "form"


def action_of(step: Step) -> str:
    if step.submit:
        named = ", ".join(f"{{{nickname}}}" for nickname in step.submit.parameters.values())
        return f"Send the form to {step.submit.action}" + (f" with {named}" if named else "")
    if step.links:
        return f"Follow all links like {step.links.title}"
    return f"Follow “{step.link.text}”" if step.link else f"Open {step.open}"


def turning_of(thread: Thread) -> str:
    ways = [f"“{control.text}”" for control in thread.controls]
    ways += [f"{name or 'the path'} {step:+}" for name, step in thread.variables.items()]
    return f"Further pages by {' or '.join(ways) or 'their links'}"


def outline(plan: Plan) -> Iterator[str]:
    for path, step in plan.walk():
        indent = "  " * (len(path) - 1)
        yield indent + action_of(step) + ("" if step.then else " (results)")
        if step.wrapper:
            yield f"{indent}  Reads {', '.join(step.wrapper.columns)}"
        if step.thread:
            yield f"{indent}  {turning_of(step.thread)}"
    for nickname, parameter in plan.parameters.items():
        default = "must be given" if parameter.default is None else f"= {', '.join(parameter.default)}"
        choices = f" (of {', '.join(parameter.choices)})" if parameter.choices else ""
        yield f"{{{nickname}}} {default}{choices}"
