"""The dashboard's one form: limits, the plan's adjustments, and one user's allowances."""

from collections.abc import Mapping

from monitor.units import spell_exactly
from pared.portal.admin.plan import CarrierFigure, TopUp
from pared.portal.admin.user_names import check_exists, user_named
from pared.portal.controls import Controls, LimitChanges, OwnAllowance
from pared.portal.form_faults import Faults

ENTRIES = ("top_up", "carrier", "user", "daily", "monthly")
"""The fields that are drawn empty, and enter something once."""


def form_values(controls: Controls) -> dict[str, str]:
    return {name: _as_typed(name, value) for name, value in controls.limits} | dict.fromkeys(ENTRIES, "")


async def apply_form(controls: Controls, changed: Mapping[str, str], typed: Mapping[str, str]) -> None:
    """Raises `FormError`, and changes nothing, if any field is wrong. `typed` also has the unchanged ones."""
    faults, added, billed = Faults(), None, None
    changes = _limit_changes(controls, changed, faults)
    if changed.get("top_up"):
        with faults.of("top_up"):
            added = TopUp.model_validate({"size": changed["top_up"]}).size
    if changed.get("carrier"):
        with faults.of("carrier"):
            billed = CarrierFigure.model_validate({"used": changed["carrier"]}).used
    has_plan = changes.data_plan if "data_plan" in changes.model_fields_set else controls.limits.data_plan
    if not has_plan:
        faults.update({name: "set a data plan first" for name in ("top_up", "carrier") if changed.get(name)})
    is_entered = any(changed.get(name) for name in ("user", "daily", "monthly", "general"))
    allowance = await _allowance(controls, typed, faults) if is_entered else None
    faults.raise_any()
    await controls.change(changes)
    if has_plan and "take_back" in changed:
        await controls.top_up(None)
    if added:
        await controls.top_up(added)
    if billed is not None:
        await controls.correct(billed)
    if allowance:
        await controls.allow(*allowance)


def _limit_changes(controls: Controls, changed: Mapping[str, str], faults: Faults) -> LimitChanges:
    wanted = {}
    for name in changed.keys() & LimitChanges.model_fields.keys():
        with faults.of(name):
            wanted[name] = getattr(LimitChanges.model_validate({name: changed[name]}), name)
    # A limit that was only spelt differently must go on following the configuration.
    changes = LimitChanges(
        **{name: new for name, new in wanted.items() if new != getattr(controls.limits, name)}
    )
    faults.update(controls.conflicts(changes))
    return changes


async def _allowance(
    controls: Controls, typed: Mapping[str, str], faults: Faults
) -> tuple[str, OwnAllowance | None]:
    user, allowance = "", None
    amounts = {name: text for name in OwnAllowance.model_fields if (text := typed.get(name))}
    with faults.of("user"):
        user = user_named(typed.get("user", ""))
        if "general" not in typed:
            await controls.database.run(check_exists, user)
    if "general" not in typed:
        with faults.of():
            allowance = OwnAllowance.model_validate(amounts)
        if not amounts:
            faults["daily"] = "give an amount for a day or a month, or none for no limit"
    return user, allowance


def _as_typed(name: str, value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case int() if name != "billing_day":
            return spell_exactly(value, "bit/s" if name == "cap" else "B")
        case tuple():
            return " ".join(value)
    return str(value or "")
