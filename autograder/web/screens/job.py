"""The progress of an assignment's job, and the way to stop it."""

from autograder.web.rendering import fragment
from autograder.web.routes import Done, Reply, action, page
from autograder.web.visit import Visit


@page("job")
def job_progress(visit: Visit) -> Reply:
    job = visit.site.jobs.latest.get(visit.assignment)
    return {"is_running": bool(job and job.outcome is None), "html": fragment(visit, "job.html", job=job)}


@action("stop-grading")
def stop_grading(visit: Visit) -> Reply:
    job = visit.site.jobs.latest.get(visit.assignment)
    if not (job and job.can_stop and job.outcome is None):
        return Done("The grading had already ended.")
    job.stopped_by = visit.user
    return Done("The grading stops in a moment.")
