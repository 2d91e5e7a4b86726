"""Generates an export in the form that Gradescope's has."""

TOP = "assignment_7_export"
RESULTS = (
    "  :results:\n    output: |-\n      submission_1:\n        :submitters:\n      \x1b[0m\n"
    + "    - name: A check\n      score: 1.0\n      output: It gives the mean.\n" * 100
)


def export(submissions, earlier=1):
    """The files by path, from (submitters, time, notebook). A submitter is (name, sid, email)."""
    files, metadata = {}, ["---\n"]
    history = "  - :submitters: []\n    :created_at: 2025-12-30 00:00:00.000000000 Z\n    :id: 5\n"
    history += "".join(f"  {line}\n" for line in RESULTS.splitlines())
    for number, (submitters, time, notebook) in enumerate(submissions, 100):
        metadata.append(f"submission_{number}:\n  :submitters:\n")
        metadata += [f"  - :name: {name}\n    :sid: {sid}\n    :email: {email}\n" for name, sid, email in submitters]
        metadata.append(f"  :created_at: {time}\n  :score: 0.0\n{RESULTS}  :history:\n{history * earlier}...\n")
        if notebook:
            files[f"{TOP}/submission_{number}/hw.ipynb"] = notebook
    return files | {f"{TOP}/submission_metadata.yml": "".join(metadata).encode()}
