"""The connected LMS in the overview."""

from autograder.workflow.remote.connection import connect
from tests.remote.canvas_server import TOKEN
from tests.remote.conftest import canvas, own_tokens_and_no_pauses  # noqa: F401
from tests.staff import at, work


def test_grades_are_sent_only_as_they_were_reviewed(app, staff, canvas):  # noqa: F811
    def job(route, **fields):
        app.post(route, **fields)
        return app.finished_job()

    def reviewed():
        job("lms-send")
        overview = app.get("overview")
        assert "ann: no grade -> " in overview.text and TOKEN not in str(overview)
        return {field["name"]: field["value"] for field in overview.select_one(".send-reviewed").select("input")}

    connect(staff.course, canvas.url, {}, lambda has_one: TOKEN)
    canvas.hand_in("ann", at(9), {"hw.ipynb": work()})
    app.post("lms-roster")
    job("lms-collect")
    staff.grade()
    form = reviewed()
    canvas.assignment["points_possible"] = 20
    assert job("lms-send", **form).message.startswith("Nothing was sent, since something has changed")
    assert canvas.grades()["ann"] is None
    assert job("lms-send", **reviewed()).message.startswith("Sent 1 grade")
    assert canvas.grades() == {"ann": 16, "bob": None, "cy": None}
