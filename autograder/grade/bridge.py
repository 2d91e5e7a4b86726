"""The names that the nbgrader_config.py of earlier courses holds. Naming any of them turns `autograder.formgrader` on.

nbgrader imports a name before it starts the step. By then the step is ours, so the names themselves do nothing.
"""

import importlib

from nbconvert.exporters import NotebookExporter
from nbgrader.plugins import CsvExportPlugin

importlib.import_module("autograder.formgrader")  # it lies above this package, and nothing of ours imports this module


class Exporter(NotebookExporter):
    def __init__(self, **options: object) -> None:
        raise RuntimeError("nbgrader_config.py asks for stock nbgrader. Remove its lines that name autograder.grade.")


class Export(CsvExportPlugin):
    pass


def accept_any_file_name(assignment: str, student: str, notebooks: list[str]) -> None:
    pass
