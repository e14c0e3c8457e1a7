"""Users as an operator names them: an address, a login, or `link:NAME` for a near end."""

from ipaddress import ip_address

from sqlalchemy.orm import Session

from pared.link import credentials, far_end, invitation
from pared.portal.caller import LOGIN
from pared.portal.controls import has_login
from pared.storage import documents
from pared.users.accounts import plain_name


def user_named(typed: str) -> str:
    """A login may be given with or without its prefix. Raises `ValueError`."""
    if plain_name(typed).startswith(far_end.USER):
        name = plain_name(typed).removeprefix(far_end.USER).strip()
        if not invitation.NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a near end's name; `pared link list` prints them")
        return far_end.USER + name
    try:
        return str(ip_address(typed.strip()))
    except ValueError:
        name = plain_name(typed).removeprefix(LOGIN).strip()
    if "/" in name:
        raise ValueError(f"{name!r} is a network; give one address, or set the allowance for each user")
    if not name or (name.replace(".", "").isdigit() and "." in name):
        raise ValueError(f"{typed.strip()!r} is neither an address nor a login")
    return LOGIN + name


def check_exists(session: Session, user: str) -> None:
    """Raises `ValueError` for a name that nobody has, since a limit on it would limit nobody."""
    if user.startswith(LOGIN) and not has_login(session, name := user.removeprefix(LOGIN)):
        raise ValueError(f"there is no login or device {name!r}; `pared user add` makes a login")
    name = user.removeprefix(far_end.USER)
    if user.startswith(far_end.USER) and not documents.read(session, credentials.NEAR_ENDS, name):
        raise ValueError(f"there is no near end {name!r}; `pared link list` prints them")
