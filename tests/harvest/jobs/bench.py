"""Jobs run in the test's own process, as a worker would run them."""

import asyncio
from ipaddress import ip_network

from sqlalchemy.orm import Session

from harvest.jobs.running import run_job
from harvest.jobs.terms import Quota, Terms
from outbound.destinations import Destinations
from outbound.route import Route
from store import jobs
from store.database import Database
from tests.applications import marks

LOOPBACK = Route(Destinations((ip_network("127.0.0.0/8"),)))


class Bench:
    def __init__(self, folder, route=LOOPBACK, **quota):
        self.database = Database.in_folder(folder)
        self.terms = Terms(folder, route, Quota(**{"delay": 0} | quota))

    def add(self, kind, **parameters):
        return self.database.call(jobs.create, kind, "owner", "payer", "title", parameters)

    def run(self, job):
        asyncio.run(run_job(self.database, job.id, self.terms))
        return self.look(job)

    def look(self, job):
        """The job as it is now, with its `results`, and the `marks` in them with any repeats."""
        job = self.database.call(Session.get_one, jobs.StoredJob, job.id)
        job.results = list(jobs.all_rows(self.database, job.id))
        job.marks = sorted(mark for row in job.results for mark in marks(row.get("text", "")) or [0])
        return job

    def crawl(self, url, **order):
        return self.run(self.add("crawl", url=url, **order))

    def answer(self, job, **values):
        assert self.database.call(jobs.reply, job.id, {"values": values})
        return self.run(job)
