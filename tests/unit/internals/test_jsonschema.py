import builtins
import runpy
import sys

import jsonschema._format

from autograder.internals.jsonschema import skip_iri_grammar


def test_jsonschema_asks_for_the_blocked_grammar_and_does_without(monkeypatch):
    monkeypatch.delitem(sys.modules, "rfc3987_syntax", raising=False)
    monkeypatch.setitem(sys.modules, "rfc3987", None)  # another grammar, which it would prefer
    skip_iri_grammar()
    asked, real_import = [], builtins.__import__

    def noting_import(name, *args, **kwargs):
        asked.append(name)
        return real_import(name, *args, **kwargs)

    monkeypatch.setattr(builtins, "__import__", noting_import)
    formats = runpy.run_path(jsonschema._format.__file__)["FormatChecker"].checkers
    assert "rfc3987_syntax" in asked
    assert "email" in formats and "iri" not in formats
