"""Makes and changes the files that tests hand to the toolkit."""

import io
import zipfile


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
