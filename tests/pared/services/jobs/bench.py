"""Jobs run in the test's own process, as a worker would run them."""

import asyncio
from ipaddress import ip_network

from sqlalchemy.orm import Session

from pared.net.destinations import Destinations
from pared.net.route import Route
from pared.services.jobs import job_store, lifecycle
from pared.services.jobs.environment import JobEnvironment, Quota
from pared.services.jobs.runner import run_job
from pared.storage.database import Database
from tests.applications import marks

LOOPBACK = Route(Destinations((ip_network("127.0.0.0/8"),)))


class Bench:
    def __init__(self, folder, route=LOOPBACK, **quota):
        self.database = Database.in_folder(folder)
        self.environment = JobEnvironment(folder, route, Quota(**{"delay": 0} | quota))

    def add(self, kind, **parameters):
        return self.database.call(job_store.create, kind, "owner", "payer", "title", parameters)

    def run(self, job):
        asyncio.run(run_job(self.database, job.id, self.environment))
        return self.look(job)

    def look(self, job):
        """The job as it is now, with its `results`, and the `marks` in them with any repeats."""
        job = self.database.call(Session.get_one, job_store.StoredJob, job.id)
        job.results = list(job_store.all_rows(self.database, job.id))
        job.marks = sorted(mark for row in job.results for mark in marks(row.get("text", "")) or [0])
        return job

    def crawl(self, url, **order):
        return self.run(self.add("crawl", url=url, **order))

    def resume(self, job, **values):
        self.database.call(lifecycle.resume, job.id, lifecycle.parameters_with(job, values))
        return self.run(job)

    def answer(self, job, **values):
        assert self.database.call(job_store.reply, job.id, {"values": values})
        return self.run(job)
