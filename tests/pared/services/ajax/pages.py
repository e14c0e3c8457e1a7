"""States made without a browser."""

from collections import Counter

from pared.services.ajax import state_store
from pared.services.ajax.equivalence import Sameness
from pared.services.ajax.graph import pack
from pared.services.ajax.passages import entry_of
from pared.services.ajax.snapshot import Snapshot
from pared.services.jobs import job_store, lifecycle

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
    crawl = database.call(job_store.create, "states", owner, owner, "", parameters).id
    database.call(lifecycle.end, crawl, job_store.State.DONE, "")
    database.call(state_store.begin, crawl, owner, parameters)
    for number, tree in enumerate(trees):
        shown = snapshot(tree)
        row = {"number": number, "url": URL, "title": "App", "steps": [], "depth": 0, "weight": 1, "news": 2}
        rows.append(row | {"snapshot": pack(shown)} | entry_of(shown, sameness.fresh(shown)))
        sameness.remember(shown)
        if len(rows) == 1000:
            database.call(state_store.add, crawl, owner, rows, [])
            rows = []
    database.call(state_store.add, crawl, owner, rows, [])
    return crawl
