"""What every screen needs: its style and scripts, and the progress of the assignment's job."""

import mimetypes
from pathlib import Path

from autograder.web.rendering import fragment
from autograder.web.routes import File, Reply, Route, page
from autograder.web.visit import Visit


@page("job")
def job_progress(visit: Visit) -> Reply:
    job = visit.site.jobs.latest.get(visit.assignment)
    return {"is_running": bool(job and job.outcome is None), "html": fragment(visit, "job.html", job=job)}


def _static(path: Path) -> Route:
    return lambda visit: File(path.read_bytes(), f"{mimetypes.guess_type(path)[0]}; charset=utf-8")


for _path in (Path(__file__).parent.parent / "static").iterdir():
    page(f"static/{_path.name}")(_static(_path))
