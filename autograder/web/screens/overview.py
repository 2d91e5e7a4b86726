"""An assignment's overview: the steps of the week, and the actions from releasing to grading."""

import contextlib
import time
from pathlib import Path

from autograder.formats.dates import in_full, parse_moment
from autograder.model.errors import Refusal
from autograder.model.progress import OnProgress
from autograder.web.jobs import Outcome
from autograder.web.rendering import screen
from autograder.web.routes import Done, File, Reply, action, page
from autograder.web.visit import Visit
from autograder.web.waiting import unless_busy
from autograder.workflow import summaries
from autograder.workflow.collecting.collect import collect_download, collect_exchange
from autograder.workflow.grading.grade import grade
from autograder.workflow.handing_out.gradescope import current_autograder, write_autograder
from autograder.workflow.handing_out.release import release
from autograder.workflow.remote.connection import linked_lms
from autograder.workflow.term.deadlines import set_deadline
from autograder.workflow.views.status import assignment_status, release_archive


@page("overview")
@unless_busy
def overview(visit: Visit) -> Reply:
    name, course, jobs = visit.assignment, visit.course, visit.site.jobs
    job = jobs.snapshot().get(name)  # first: if it ends while the record is read, the page still reloads
    status = assignment_status(visit.record, name)
    return screen(
        visit,
        "overview.html",
        assignment=name,
        job=job,
        earlier=jobs.earlier.get(name, []),
        status=status,
        lms=linked_lms(course, name),
        due=status.due and in_full(status.due, course.zone),
        release_zip=release_archive(course, name),
        one_file_notebooks=list(_one_file_notebooks(visit)),
        has_gradescope_zip=bool(current_autograder(course, name)),
        has_feedback_zip=course.feedback_archive(name).is_file(),
    )


@action("release")
def start_release(visit: Visit) -> Reply:
    record, name = visit.record, visit.assignment

    def work(on_progress: OnProgress) -> Outcome:
        with contextlib.closing(visit.site.make_pool()) as pool:
            released = release(record, name, pool)
        summary = summaries.of_release(released)
        ready = [
            f"{record.course.shown(path)} runs by itself in Colab. You can download it under Release."
            for path in released.one_file_notebooks
        ]
        if released.unpublished:
            problem = "Not published to the exchange", released.unpublished
            return Outcome.of(summary, [problem], ["The zip is ready.", *ready])
        return Outcome.of(summary, [], ["It is published to the exchange, and the zip for an LMS is ready.", *ready])

    visit.site.jobs.start(name, "Releasing", visit.user, work)
    return Done()


@page("release.zip")
def release_zip(visit: Visit) -> Reply:
    archive = release_archive(visit.course, visit.assignment)
    if archive is None:
        raise Refusal("There is no zip yet. Release the assignment first.")
    _refuse_older_release(visit)
    return File(archive.path.read_bytes(), "application/zip", archive.path.name)


@page("one-file.ipynb")
def one_file_notebook(visit: Visit) -> Reply:
    path = _one_file_notebooks(visit).get(visit.text("notebook"))
    if path is None:
        raise Refusal("There is no such one-file notebook. Release the assignment again.")
    _refuse_older_release(visit)
    return File(path.read_bytes(), "application/x-ipynb+json", path.name)


def _refuse_older_release(visit: Visit) -> None:
    """Refuse a file of the last release if the source has changed since, unless the link said so."""
    archive = release_archive(visit.course, visit.assignment)
    if archive and archive.is_older_than_source and not visit.text("older"):
        raise Refusal("The source has changed since this file was made. Release the assignment again.")


def _one_file_notebooks(visit: Visit) -> dict[str, Path]:
    """Find the one-file notebooks that the last release wrote, by name."""
    return {path.name: path for path in sorted(visit.course.one_file(visit.assignment).glob("*.ipynb"))}


@action("gradescope")
def start_gradescope_zip(visit: Visit) -> Reply:
    course, name = visit.course, visit.assignment

    def work(on_progress: OnProgress) -> Outcome:
        with contextlib.closing(visit.site.make_pool()) as pool:
            return Outcome.of(write_autograder(course, name, pool), [])

    visit.site.jobs.start(name, "Making the zip for Gradescope", visit.user, work)
    return Done()


@page("gradescope.zip")
def gradescope_zip(visit: Visit) -> Reply:
    archive = current_autograder(visit.course, visit.assignment)
    if archive is None:
        raise Refusal("There is no zip for Gradescope of the assignment's current version. Make the zip first.")
    return File(archive.read_bytes(), "application/zip", archive.name)


@action("deadline")
def deadline(visit: Visit) -> Reply:
    name, zone = visit.assignment, visit.course.zone
    due = None if visit.text("none") else parse_moment(visit.text("when"), zone)
    standings = set_deadline(visit.record, name, due, visit.reason, visit.text("shown"))
    summary = summaries.of_deadline(name, due, standings, zone)
    return Done(" ".join([summary.message, *(f"{note}." for note in summary.notes)]))


@action("collect")
def start_collecting(visit: Visit) -> Reply:
    """Collect the uploaded download, or without one the exchange."""
    record, name, uploads = visit.record, visit.assignment, visit.site.uploads
    ids = visit.text("download"), visit.text("worksheet")
    zone = visit.text("worksheet_zone")

    def work(on_progress: OnProgress) -> Outcome:
        with uploads.used_once(*ids) as [download, worksheet]:
            if download:
                collected = collect_download(record, name, download, worksheet, zone)
            elif worksheet:
                raise Refusal("The worksheet needs Moodle's download too. Choose both files.")
            else:
                collected = collect_exchange(record, name)
        return Outcome.of_findings(summaries.of_collecting(collected), collected)

    try:
        visit.site.jobs.start(name, "Collecting", visit.user, work, holds_record=True)
    except Refusal:
        uploads.remove(*ids)
        raise
    return Done()


@action("grade")
def start_grading(visit: Visit) -> Reply:
    record, name, force = visit.record, visit.assignment, bool(visit.text("force"))

    def work(on_progress: OnProgress) -> Outcome:
        began = time.monotonic()
        with contextlib.closing(visit.site.make_pool()) as pool:
            graded = grade(record, name, pool, force=force, on_progress=on_progress)
        summary = summaries.of_grading(graded, time.monotonic() - began)
        return Outcome.of_findings(summary, graded)

    visit.site.jobs.start(name, "Grading", visit.user, work, can_stop=True)
    return Done()
