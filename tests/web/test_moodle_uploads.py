"""A real Moodle's files, through the app's uploads."""

import pytest

from tests.moodle_files import FILES, set_up
from tests.web.test_week import upload


@pytest.mark.long
@pytest.mark.parametrize(
    ("download", "worksheet", "zone", "scale", "filled"),
    [
        ("plain", "tokyo", "Asia/Tokyo", "", 7),
        ("flat", "plain", "", "", 7),
        ("second", "second", "", "", 7),
        ("team", "team", "", "", 4),
        ("blind", "blind", "", "", 7),
        ("blind", "blind-no-names", "", "", 7),
        ("scale", "scale", "", "Fail=0, Pass=5", 7),
    ],
)
def test_a_download_becomes_a_filled_in_worksheet(app, staff, download, worksheet, zone, scale, filled):
    def sent(name):
        return upload(app, name, (FILES / name).read_bytes())

    set_up(staff)
    staff.roster((FILES / "plain.csv").read_bytes())
    app.post("collect", download=sent(f"{download}.zip"), worksheet=sent(f"{worksheet}.csv"), worksheet_zone=zone)
    assert app.finished_job().message.startswith("Collected")
    staff.grade()
    app.get("overview")
    into = sent(f"{worksheet}.csv")
    assert bool(app.get("sheet", into=into).select("[name=scale]")) == bool(scale)
    link = app.get("sheet", into=into, scale=scale).select_one("a.primary")["href"]
    content = app.request("GET", f"{app.base}sheet?{link.partition('?')[2]}").content.decode()
    assert content.count(",Pass," if scale else ",10.00,") - content.count(",,10.00,") == filled
