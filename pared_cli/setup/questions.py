"""Asks where pared stands and what the slow link costs, and turns the answers into settings."""

import re
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from typing import Any

from monitor.units import parse_rate, parse_size, spell_exactly
from pared.config import LINK_OFF, Config
from pared.errors import CommandError
from pared.link.invitation import Invitation, parse_address
from pared.net.destinations import literal
from pared.net.route import authority_of
from pared.portal.limits import UNLIMITED, without_month
from pared_cli.setup.prompts import ask, say

WIREGUARD_PORT = 51820
_NOTHING = (*UNLIMITED, "no", "n", "0", "-", "skip", "no limit", "unknown", "don't know")
_MENU = """Which link is slow?
  1  phone   A phone's mobile data. This machine is a server with a fast link.
  2  near    This network's link to the web, as on a boat. You have an invitation from a server.
  3  far     Another network's link to the web. This machine is the server that invites it.
  4  router  This network's link to the web, and you have no server. This saves the least."""


class Place(Enum):
    """Where this machine stands, with the words that choose it."""

    PHONE = ("1", "phone", "mobile", "wireguard")
    NEAR_END = ("2", "near")
    FAR_END = ("3", "far")
    ROUTER = ("4", "router", "alone")


@dataclass
class Answers:
    place: Place
    settings: dict[str, Any] = field(default_factory=dict)
    """What the configuration is to say. None removes a key."""
    address: str = ""
    """At which near ends reach a far end."""


def interview(config: Config, written: Mapping[str, Any]) -> Answers:
    """`written` has the keys of the present file, which give the defaults."""
    say(_MENU)
    answers = Answers(ask("Number or word:", parse_place))
    settings = answers.settings
    if answers.place is Place.PHONE:
        settings["wireguard"] = ask(
            f"At which public name or address is this server? Add :PORT unless {WIREGUARD_PORT}.",
            partial(parse_endpoint, port=WIREGUARD_PORT),
            written.get("wireguard", ""),
        )
    elif answers.place is Place.FAR_END:
        port = config.port or Config.model_fields["port"].default
        answers.address = ask(
            f"At which public name or address is this server? Add :PORT unless {port}.",
            partial(parse_endpoint, port=port),
        )
        settings["port"] = parse_address(answers.address)[1]
        if config.listen is None or config.listen.is_loopback:
            settings["listen"] = "::" if socket.has_dualstack_ipv6() else "0.0.0.0"
    else:
        settings |= _link(answers.place, config) | _local_network(written)
    is_server = answers.place in (Place.PHONE, Place.FAR_END)
    settings["cap_side"] = "client" if is_server else "origin"
    if answers.place is Place.FAR_END:
        say("The link's speed and allowances are set at the near end.")
    else:
        settings |= _costs(config)
        say("If the whole link has a monthly data plan, enter it on the dashboard or as data-plan.")
    return answers


def parse_place(answer: str) -> Place:
    words = set(re.findall(r"\w+", answer.lower()))
    chosen = [place for place in Place if words.intersection(place.value)]
    if len(chosen) != 1:
        raise ValueError("answer with one of 1, 2, 3 and 4")
    return chosen[0]


def parse_endpoint(answer: str, port: int) -> str:
    """A host with or without its port, perhaps as a URL."""
    text = answer.rpartition("://")[2].partition("/")[0]
    if text.count(":") > 1 and not text.startswith("["):
        text = f"[{text}]"
    try:
        host, port = parse_address(text if re.search(r":[^\]]*$", text) else f"{text}:{port}")
    except ValueError:
        raise ValueError(f"write it like server.example.org or 203.0.113.7:{port}") from None
    if (address := literal(host)) and address.is_unspecified:
        raise ValueError(f"no other machine can reach {host}; give this one's public address")
    return authority_of(host, port)


def _link(place: Place, config: Config) -> dict[str, Any]:
    if place is Place.ROUTER:
        # The database may remember an invitation that the file does not have.
        return {"link": LINK_OFF} if config.link or (config.data_dir / "pared.db").exists() else {}
    if config.parent_proxy:
        raise CommandError("a near end takes no parent-proxy; move that setting to the far end first")
    known = "" if config.link in (None, LINK_OFF) else config.link

    def parse(answer: str) -> str:
        try:
            return str(Invitation.parse(answer or known or ""))
        except ValueError as error:
            raise ValueError(str(error).replace("takes the line", "paste the line")) from None

    keep = " An empty line keeps the present one." if known else ""
    return {"link": ask(f"Paste the invitation that `pared link add` printed on the server.{keep}", parse)}


def _local_network(written: Mapping[str, Any]) -> dict[str, Any]:
    names = [name for _, name in socket.if_nameindex()]

    def parse(answer: str) -> str | None:
        if answer.lower() in (*_NOTHING, "lan", "proxy"):
            return None
        for name in (answer, *names):
            if name in names and name.lower() == answer.lower():
                return name
        raise ValueError(f"this machine has no interface {answer!r}")

    say("If this machine routes the network, pared can serve every device with no proxy setting.")
    others = ", ".join(name for name in names if name != "lo")
    question = f"On which interface are the devices ({others})? With none, each sets a proxy."
    interface = ask(question, parse, written.get("transparent") or "none")
    return {"transparent": interface} if interface else {"transparent": None, "lan": True}


def _costs(config: Config) -> dict[str, Any]:
    return {
        "cap": _amount("How fast is the slow link, such as 2 Mbit/s?", parse_rate, "bit/s", config.cap),
        "monthly_allowance": _amount(
            "If data costs money, how much may each user take in a month, such as 3 GB?",
            lambda text: parse_size(without_month(text)),
            "B",
            config.monthly_allowance,
        ),
    }


def _amount(question: str, parse: Callable[[str], int], unit: str, present: int | None) -> str | None:
    return ask(
        question,
        lambda answer: None if answer.lower() in _NOTHING else spell_exactly(parse(answer), unit),
        spell_exactly(present, unit) if present else "unlimited",
    )
