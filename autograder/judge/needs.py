"""What the text of a hidden test shows of its needs."""

import ast
import copy
import re
from collections.abc import Collection

from autograder.formats.python import FUNCTIONS, all_nodes, called_name, names_bound, names_read

# With these, a test sets up or looks into the very process in which the answer runs. In the judge, it would test
# something else, and the solution might pass even so.
OF_ONE_PROCESS = re.compile(
    r"\b(?:get_ipython|doctest|ipytest|pytest\.main|setrecursionlimit|settrace|setprofile|tracemalloc|getsizeof"
    r"|getrefcount|get_objects|errstate|seterr|getcontext|localcontext|set_default_dtype|chdir|putenv|SIGALRM|cProfile"
    r"|sys\.modules(?!\[(?:'__main__'|__name__)\])|environ\[[^]]*\] =|patch\.dict|process_time|thread_time|getrusage"
    r"|(?:may_)?shares?_memory|owndata|globals\(\)\.(?:values|items))|\.base\b(?!\.| import)"
)
# Patches that cannot be passed on: of a class, or of an attribute whose name is computed.
UNSEEN_PATCH = re.compile(
    r"\b(?:patch\.object|setattr)\((?:(?:\w+\.)*[A-Z]\w*,|[\w.]+, (?!'))"
    r"|\bpatch\((?:'[\w.]+\.[A-Z]\w*\.\w+'|(?!'))|\b\w+\.[A-Z]\w*\.\w+ = "
)
FILES = re.compile(
    r"\b(?:open|os|Path|pathlib|glob|shutil|subprocess|sqlite3|shelve|read_\w+|to_(?:csv|json|pickle|parquet|excel)"
    r"|load|loadtxt|genfromtxt|imread|save\w*)\b"
)
CLOCKS = re.compile(r"\b(?:(?:time|perf_counter|monotonic|process_time)(?:_ns)?\(|timeit\b|default_timer\b|now\()")
SETTER = re.compile(r"set[a-z_]|use$|filter[a-z]|simplefilter|register|enable|disable|basicConfig|start$")
HARMLESS = re.compile(r"assert|.*seed$|raises$|eq_$|ok_$")


def needs_one_process(code: list[ast.stmt]) -> bool:
    return bool(OF_ONE_PROCESS.search(_text(code)) or UNSEEN_PATCH.search(_text(code)))


def has_state(module: list[ast.stmt]) -> bool:
    """Tell whether the functions of a module change its variables, as a counter of calls does."""
    variables = set().union(*(names_bound(node) for node in module if isinstance(node, ast.Assign | ast.AnnAssign)))
    for each in all_nodes(node for node in module if isinstance(node, (*FUNCTIONS, ast.ClassDef))):
        is_stored = isinstance(each, ast.Attribute | ast.Subscript) and not isinstance(each.ctx, ast.Load)
        is_changed = is_stored or called_name(each) in ("append", "extend", "add", "update")
        if isinstance(each, ast.Global) or (is_changed and _root(each) in variables):
            return True
    return False


def uses_files(code: list[ast.stmt]) -> bool:
    return bool(FILES.search(_text(code)))


def measures_time(code: list[ast.stmt]) -> bool:
    return bool(CLOCKS.search(_text(code)))


def reads_history(code: list[ast.stmt]) -> bool:
    return not names_read(code).isdisjoint(("In", "Out", "_ih", "_oh", "_i", "_ii", "_iii"))


def seeds(node: ast.stmt) -> bool:
    return any(called_name(each).endswith("seed") for each in ast.walk(node))


def changes_libraries(code: list[ast.stmt], imported: Collection[str]) -> bool:
    """Tell whether code may leave a trace in what it has imported under these names."""
    for each in all_nodes(code):
        if isinstance(each, ast.Attribute | ast.Subscript) and not isinstance(each.ctx, ast.Load):
            changes = _root(each) in imported
        elif isinstance(each, ast.Expr) and isinstance(each.value, ast.Call):
            changes = _root(each.value) in imported and not HARMLESS.match(called_name(each.value))
        else:
            changes = bool(SETTER.match(called_name(each)))
        if changes:
            return True
    return False


def _text(code: list[ast.stmt]) -> str:
    """Write code out without its comments, and without the sentences in its strings."""
    return "\n".join(ast.unparse(_WithoutSentences().visit(copy.deepcopy(node))) for node in code)


class _WithoutSentences(ast.NodeTransformer):
    def visit_Constant(self, node: ast.Constant) -> ast.Constant:
        return ast.Constant("") if isinstance(node.value, str) and " " in node.value else node


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", "")
