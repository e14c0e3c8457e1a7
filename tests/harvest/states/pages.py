"""States made without a browser."""

from collections import Counter

from harvest.states.entries import entry_of
from harvest.states.graph import pack
from harvest.states.sameness import Sameness
from harvest.states.snapshot import Snapshot
from store import jobs, states

URL = "http://app.example/"


def node(tag, *children, **attributes):
    counts = Counter()

    def numbered(child):
        counts[child[0]] += 1
        return (child[0], counts[child[0]], *child[2:])

    inner = [child if isinstance(child, str) else numbered(child) for child in children]
    return tag, 1, int(tag not in ("a", "b", "img")), attributes, inner


def snapshot(tree, values=()):
    return Snapshot(url=URL, title="App", tree=tree, controls=[], variables={}, values=values)


def index(database, owner, trees):
    """Store them as the states of one crawl, and give its id."""
    parameters, sameness, rows = {"order": {"url": URL}, "login": False}, Sameness({}), []
    crawl = database.call(jobs.create, "states", owner, owner, "", parameters).id
    database.call(jobs.end, crawl, jobs.State.DONE, "")
    database.call(states.begin, crawl, owner, parameters)
    for number, tree in enumerate(trees):
        shown = snapshot(tree)
        row = {"number": number, "url": URL, "title": "App", "steps": [], "depth": 0, "weight": 1, "news": 2}
        rows.append(row | {"snapshot": pack(shown)} | entry_of(shown, sameness.fresh(shown)))
        sameness.remember(shown)
        if len(rows) == 1000:
            database.call(states.add, crawl, owner, rows, [])
            rows = []
    database.call(states.add, crawl, owner, rows, [])
    return crawl
