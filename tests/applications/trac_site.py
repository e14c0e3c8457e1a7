"""Trac with 500 tickets, of which 133 are closed and so missing from its default query."""

import random

import seeded
from trac.env import Environment
from trac.ticket.model import Ticket
from trac.web.main import dispatch_request


def seed(folder):
    env = Environment(str(folder / "trac"), create=True, options=[("trac", "database", "sqlite:db/trac.db")])
    chance = random.Random(8)
    closed = set(chance.sample(range(1, 501), 133))
    with env.db_transaction:
        for item in seeded.items():
            ticket = Ticket(env)
            ticket.populate(
                {
                    "summary": item["name"],
                    "description": f"It costs {item['price']}.",
                    "reporter": chance.choice(seeded.WORDS),
                    "owner": chance.choice(seeded.WORDS[:5]),
                    "type": chance.choice(["defect", "enhancement", "task"]),
                    "priority": chance.choice(["blocker", "critical", "major", "minor", "trivial"]),
                    "component": chance.choice(["component1", "component2"]),
                    "milestone": f"milestone{chance.randint(1, 4)}",
                    "version": chance.choice(["1.0", "2.0"]),
                    "status": chance.choice(["new", "assigned", "accepted", "reopened"]),
                }
                | ({"status": "closed", "resolution": "fixed"} if item["id"] in closed else {})
            )
            ticket.insert()
    env.shutdown()


def application(folder, _variant):
    def serve(environ, respond):
        return dispatch_request(environ | {"trac.env_path": str(folder / "trac")}, respond)

    return serve


seeded.main(seed, application)
