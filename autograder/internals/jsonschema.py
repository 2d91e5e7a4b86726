"""What we rely on in jsonschema beyond its documented interface."""

import sys


def skip_iri_grammar() -> None:
    """Keep jsonschema from building a grammar for IRIs. To be called before jsonschema is imported.

    The grammar takes most of a second, and no notebook needs it. jsonschema does without if its import fails.
    """
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
