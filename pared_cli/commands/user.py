"""`pared user`."""

import sys
from typing import Annotated

import typer
import webencodings

from pared.commands.data_dir import open_database
from pared.commands.options import STORE, checked_input, configured
from pared.config import Config
from pared.errors import CommandError
from pared.services.registry import erase_user_data

app = typer.Typer()
group = typer.Typer(no_args_is_help=True)
app.add_typer(group, name="user", help="Manage logins. A running proxy follows within seconds.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="Letter case does not matter.")]


@group.command()
@configured(*STORE)
def add(
    config: Config,
    name: Name,
    replace: Annotated[bool, typer.Option("--replace", help="Give a login a new password.")] = False,
) -> None:
    """Make a login. The password is asked for, or is the first line of standard input."""
    from pared.storage import documents
    from pared.users import accounts, device_keys

    database, name = open_database(config), accounts.plain_name(name)
    if database.call(documents.read, device_keys.KIND, name):
        raise CommandError(f"{name} is a WireGuard device; choose another name")
    if not replace and database.call(documents.read, accounts.KIND, name):
        raise CommandError(f"{name} exists; --replace gives it a new password")
    with checked_input():
        database.call(accounts.set_password, name, _password())
    print(f"{name} can log in.", file=sys.stderr)


@group.command("list")
@configured(*STORE)
def list_names(config: Config) -> None:
    """Print the name of each login."""
    from pared.storage import documents
    from pared.users import accounts

    for name in open_database(config).call(documents.owners, accounts.KIND):
        print(name)


@group.command()
@configured(*STORE)
def remove(config: Config, name: Name) -> None:
    """Remove a login, and all that is kept for it."""
    from sqlalchemy.orm import Session

    from pared.portal.settings.record import erase_login
    from pared.storage import documents
    from pared.users import accounts

    def erase(session: Session, name: str) -> None:
        if not documents.read(session, accounts.KIND, name):
            raise CommandError(f"there is no login {name!r}; `pared user list` names them")
        documents.erase(session, accounts.KIND, name)
        erase_login(session, name, erase_user_data)

    open_database(config).call(erase, accounts.plain_name(name))


def _password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    try:
        text: str = webencodings.decode(sys.stdin.buffer.read(65_536), "utf-8", "strict")[0]
    except UnicodeDecodeError:
        raise CommandError("the password on standard input is not UTF-8") from None
    return text.replace("\r", "\n").partition("\n")[0]
