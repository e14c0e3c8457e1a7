import asyncio
import json
from contextlib import closing

import pytest

from harvest.jobs.running import run_job
from harvest.jobs.terms import Quota, Terms
from harvest.states.login import given
from harvest.states.model import model_json
from harvest.states.order import Order
from harvest.states.search import search
from outbound.route import Route
from store import jobs, states
from store.database import Database
from tests.origin import Origin
from tests.programs import need


class Crawled:
    def __init__(self, folder, url, login=None, **order):
        self.database = Database.in_folder(folder)
        parameters = {"order": Order(url=url, **order).model_dump(), "login": login is not None}
        job = self.database.call(jobs.create, "states", "ann", "ann", "", parameters)
        route = Route().allowing(url)
        for origin in order.get("origins", ()):
            route = route.allowing(origin)

        async def work():
            given.set(login)
            await run_job(self.database, job.id, Terms(folder, route, Quota(delay=0), need("chromium")))

        asyncio.run(work())
        self.job = self.database.call(jobs.find, job.id, "ann")
        self.crawl = self.database.call(states.find, job.id, "ann")
        model = json.loads(b"".join(model_json(self.database, self.crawl))) if self.crawl else {}
        self.states, self.transitions = model.get("states", []), model.get("transitions", [])
        self.texts = [state["text"] for state in self.states]

    def missing(self, *words):
        return [word for word in words if not self.search(word)]

    def search(self, query, **options):
        return self.database.call(search, "ann", query, **options).results

    def close(self):
        self.database.close()


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    made = []

    def run(url, **order):
        made.append(Crawled(tmp_path_factory.mktemp("states"), url, **order))
        return made[-1]

    yield run
    for each in made:
        each.close()


@pytest.fixture
def site():
    with Origin() as server:
        yield server


@pytest.fixture
def database(tmp_path):
    with closing(Database.in_folder(tmp_path)) as opened:
        yield opened
