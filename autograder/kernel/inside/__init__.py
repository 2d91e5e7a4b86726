"""The code that runs inside the sandbox, beside the student's. Nothing that it reports is trusted."""
