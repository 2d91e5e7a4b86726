"""Keeps a page from hanging while a job holds the record."""

import functools

from autograder.web.rendering import screen
from autograder.web.routes import Reply, Route
from autograder.web.visit import Visit


def unless_busy(route: Route) -> Route:
    """Show a job's progress in the place of a page that could not read the record before the job's end."""

    @functools.wraps(route)
    def guarded(visit: Visit) -> Reply:
        for name, job in visit.site.jobs.snapshot().items():
            if job.holds_record and job.outcome is None:
                return screen(visit, "busy.html", assignment=name, job=job)
        return route(visit)

    return guarded
