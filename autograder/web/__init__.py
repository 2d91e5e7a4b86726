"""The staff app: a Jupyter Server extension whose screens call the same workflows as the commands."""


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "autograder.web.extension"}]
