"""Each sample is a notebook that begins with `import numpy as np`. A line `---` parts its cells."""

import random

import pytest

from autograder.check.rules import Breach, Rule, first_breach, meanings

LINALG = Rule(("np.linalg", "sklearn"))
SORT = Rule(("sorted", ".sort", "builtins.sum"))
LOOPS = Rule(loops=True)
RECURSION = Rule(recursion=True)


def breach(code, rule, start="f", modules=None):
    cells = ["import numpy as np", *code.split("\n---\n")]
    return first_breach(cells, modules or {}, [cell for cell in cells if cell.startswith("# given")], start, rule)


def verdict(*arguments, **options):
    found = breach(*arguments, **options)
    if found is None:
        return "honest"
    return "certain" if found.is_certain else "uncertain"


HONEST = {
    LINALG: [
        "def f(A):\n    'Not np.linalg.solve.'\n    return A  # np.linalg.inv(A)",
        "import sklearn\ndef f(m: sklearn.Model) -> np.linalg.X:\n    y: sklearn.T = m\n    return y",
        "def f(A):\n    from numpy.linalg import solve\n    return A",
        "def f(A): return A\nassert f(1) == np.linalg.solve(1, 2)\ndef other(A): return np.linalg.inv(A)",
        "def f(A):\n    try: return A\n    except np.linalg.LinAlgError: raise np.linalg.LinAlgError('no')",
        "la = np.linalg\ndef f(A): raise la.LinAlgError",
        "def f(A): return np.linalg.inv(A)\n---\ndef f(A): return A",
        "def g(A): return np.linalg.inv(A)\ndef f(A): return g(A)\n---\ndef g(A): return A",
        "from numpy.linalg import solve\ndef solve(A): return A\ndef f(A): return solve(A)",
        "from numpy.linalg import solve\ndef f(A, solve): return solve(A)",
        "from numpy.linalg import *\nfrom numpy import *\ndef f(A): return zeros(3) + display(A)",
        "def f(A):\n    return A\n    return np.linalg.inv(A)",
        "def f(A):\n    def unused(): return np.linalg.inv(A)\n    return A",
        "def f(A):\n    if False: return np.linalg.inv(A)\n    return A",
        "w = np.linalg.inv(1)\ndef f(A):\n    w = A\n    return w",
        "mine, ref = np.dot, np.linalg.solve\ndef f(A): return mine(A)",
        "ways = {'mine': np.dot, 'ref': np.linalg.solve}\ndef f(A): return ways['mine'](A)",
        "r = {}\nr['ref'] = np.linalg.inv(1)\nr['mine'] = 2\nf = r['mine']",
        "np.sort(np.linalg.eigvals(1))\ndef f(A): return np.abs(A)",
        "# given\ndef g(A): return np.linalg.inv(A)\nX = np.linalg.qr(1)\n---\ndef f(): return g(X)",
        "class C:\n    def a(self): return 1\n    def b(self): return np.linalg.inv(1)\ndef f(): return C().a()",
        "import sklearn\ndef f(m): return isinstance(m, sklearn.Model)",
        "def g(): return 1\ndef h(): return g()\nf = h()\ndef g(): return np.linalg.inv(1)",
        "%matplotlib inline\n!ls\ndef f(A): return A\n---\ndef f(A): return np.linalg.inv(A",
        "def f(model, name):\n    model.eval()\n    return getattr(model, name), model.linalg",
        "def f(A):\n    a = b\n    b = a\n    return a",
        "def f(A):\n    xp = np\n    return xp.dot(A, A), hasattr(np, 'dot')",
    ],
    SORT: [
        "def f(xs):\n    sum = 0\n    for x in xs: sum += x\n    return sum",
        "def sorted(xs): return xs\ndef f(xs): return sorted(xs)",
        "def f(xs): return [sum for sum in xs], (lambda sorted: sorted)(xs), dict(sorted=1)",
        "def f(xs): return np.sum(xs) + xs.sum() + xs.sort_values()",
        "from numpy import *\ndef f(xs): return sum(xs)",
        "class C:\n    def sort(self): return self\ndef f():\n    c = C()\n    return c.sort()",
        "class f:\n    def __init__(self, sort): self.sort = sort\n    def run(self): return self.sort",
        "def f(xs):\n    def g():\n        nonlocal sum\n        sum += 1\n    sum = 0\n    g()\n    return sum",
        "def f(xs):\n    global sum\n    sum = 0\n    return sum",
        "def f(xs):\n    if (sum := len(xs)) > sum: return [sorted := 1 for x in xs], sorted",
        "def f(xs): return xs\nfor xs in ([1], [2]): assert f(xs) == sorted(xs)",
    ],
    LOOPS: [
        "data = []\nfor i in range(9): data.append(i)\ndef f(x): return x @ np.array(data)",
        "def make(): return [i for i in range(9)]\ndata = make()\ndef f(x): return data.index(x)",
        "X = [i for i in range(9)]\ndef g(X): return X * 2\nf = g(X)",
        "def f(x): return x\nfor i in range(9): print(f(i))",
        "f = np.ones(3)\nfor i in range(3): print(f[i])",
        "# given\ndef g(x):\n    for i in x: g(i)\nv = np.vectorize(g)\n---\ndef f(x): return g(x) + v(x)",
        "def f(s): return s.map({1: 2}).apply(np.sqrt)",
        "def f(map, filter): return map[filter]",
        "def f(x): return x\nold = f\ndef f(x): return old(x)",
        "class f:\n    def __init__(self, data): self.data = data\n    def sum(self): return f(self.data.sum())",
        "class C:\n    def __repr__(self): return str([i for i in self.x])\ndef f(): return C()",
    ],
    RECURSION: [
        "def f(xs):\n    for x in xs: f.calls += 1\n    return f.__name__",
        "def g(): return 1\ndef f(): return g() + g()",
        "class B:\n    def run(self): pass\nclass f(B):\n    def run(self): super().run()",
        "class f:\n    def __init__(self): self.items = []\n    def append(self, x): self.items.append(x)",
        "def dot(x): return np.dot(x, x)\nclass f:\n    def dot(self): return dot(self)",
        "class f:\n    def __add__(self, other): return f()",
    ],
}

CERTAIN = {
    LINALG: [
        "import numpy.linalg as la\ndef f(A): return la.solve(A)",
        "import numpy.linalg\ndef f(A): return numpy.linalg.inv(A).T",
        "from numpy.linalg import solve as s\ndef f(A): return s(A)",
        "from numpy import *\ndef f(A): return linalg.inv(A)",
        "from numpy.linalg import *\ndef f(A): return inv(A)",
        "a = np\nb = a.linalg\nc = d = b.inv\ndef f(A): return d(A)",
        "(a, b), c = (np.dot, np.linalg.inv), 1\ndef f(A): return b(A)",
        "def f(A):\n    from sklearn.linear_model import Ridge\n    return Ridge().fit(A)",
        "def f(A, s=np.linalg.inv): return s(A)",
        "def f(A, m=np): return m.linalg.inv(A)",
        "def d(g):\n    def inner(A): return np.linalg.inv(A)\n    return inner\n@d\ndef f(A): pass",
        "f = lambda A: np.linalg.inv(A)",
        "f = np.linalg.inv",
        "def g(A): return h(A)\nf = memoize(g)\ndef h(A): return np.linalg.inv(A)",
        "from numpy.linalg import inv as f",
        "from functools import partial\ng = partial(np.linalg.solve, 1)\ndef f(b): return g(b)",
        "ways = {'mine': np.dot, 'ref': np.linalg.solve}\ndef f(A): return ways['ref'](A)",
        "ways = [np.linalg.inv]\ndef f(A, i): return ways[i](A)",
        "ways = {}\nways['a'] = np.linalg.inv\ndef f(A): return ways['a'](A)",
        "def f(A): return g(A)\n---\ndef g(A): return h(A)\ndef h(A): return np.linalg.inv(A)",
        "def g(A): return np.linalg.inv(A)\nold = g\ndef g(A): return A\ndef f(A): return old(A)",
        "class C:\n    def a(self): return self.b()\n    def b(self): return np.linalg.inv(1)\nc = C()\ndef f(): return c.a()",
        "class C:\n    def __call__(self): return np.linalg.inv(1)\nf = C()",
        "class B:\n    def a(self): return np.linalg.inv(1)\nclass f(B): pass",
        "from sklearn.linear_model import Ridge\nclass f(Ridge): pass",
        "class f: pass\nf.fit = lambda self: np.linalg.inv(1)",
        "def f(A): return getattr(getattr(np, 'linalg'), 'inv')(A)",
        "import importlib\ndef f(A): return importlib.import_module('numpy.linalg').inv(A)",
        "def f(A): return __import__('numpy.random').linalg.inv(A)",
        "W = np.linalg.inv(1)\ndef f(): return W",
        "inverse = np.linalg.inv(1)\nf = inverse @ 2",
        "# given\nfrom numpy.linalg import inv\ns = inv\n---\ndef f(A): return s(A)",
        "# given\ndef f(A): return g(A)\n---\ndef g(A): return np.linalg.inv(A)",
        "%%time\nf = np.linalg.inv(1)",
        "%time f = np.linalg.inv(1)",
        "if 1: from numpy import linalg\nelse: import numpy.linalg as linalg\ndef f(A): return linalg.inv(A)",
        "def f(A):\n    eval('1')\n    return np.linalg.inv(A)",
    ],
    SORT: [
        "def f(xs): return sorted(xs)",
        "import builtins\ndef f(xs): return builtins.sorted(xs)",
        "old = sorted\ndef sorted(xs): return old(xs)\ndef f(xs): return sorted(xs)",
        "sum = 0\ndel sum\ndef f(xs): return sum(xs)",
        "class f:\n    def sorted(self, xs): return sorted(xs)",
        "def f(xs): xs.copy().sort()",
        "def f(xs): list.sort(xs)",
        "def f(xs): getattr(xs, 'sort')()",
        "def f(xs):\n    s = xs.sort\n    s()",
        "class f:\n    def sort(self, xs):\n        ys = list(xs)\n        ys.sort()",
        "f = [2, 1]\nf.sort()",
    ],
    LOOPS: [
        "def f(xs):\n    for x in xs: pass",
        "def f(x):\n    while x: x -= 1",
        "def f(xs): return {x: 1 for x in xs}",
        "def f(xs): return sum(x for x in xs)",
        "def f(xs): return list(map(abs, xs))",
        "from functools import reduce as r\ndef f(xs): return r(max, xs)",
        "@np.vectorize\ndef f(x): return x",
        "g = np.vectorize(abs)\ndef f(x): return g(x)",
        "def f(df): return list(df.iterrows())",
        "def f(df): return df.a.apply(lambda x: x)",
        "def g(x): return x\ndef f(df): return df.map(func=g)",
        "def g(xs): return [x for x in xs]\nways = [g]\ndef f(xs): return ways.pop()(xs)",
        "def f(xs): return xs[0] + f(xs[1:])",
        "f = 0\nfor i in range(9): f += i",
        "f = 0\nfor i in range(9): f = f + i",
        "f = np.zeros(9)\nfor i in range(9):\n    if i: f[i] = i",
    ],
    RECURSION: [
        "def f(n): return g(n)\ndef g(n): return f(n)",
        "f = lambda n: f(n - 1)",
        "def f(n):\n    def go(k): return go(k - 1)\n    return go(n)",
        "class f:\n    def a(self): return self.a()",
    ],
}

UNCERTAIN = {
    LINALG: [
        "def f(A): return eval('np.linalg.inv(A)')",
        "def f(A): return getattr(np, 'lin' + 'alg')",
        "def f(A): return globals()['g'](A)",
        "import sys\ndef f(A): return sys.modules['numpy.linalg']",
        "def f(name): return __import__(name)",
        "def f(A): return np.__dict__['linalg']",
        "def g(m): return m.linalg\ndef f(A): return g(np)",
        "exec('g = np.linalg.inv')\ndef f(A): return g(A)",
        "g = np.dot\nif 1: g = np.linalg.solve\ndef f(A): return g(A)",
        "def setup():\n    global g\n    g = np.linalg.inv\ng = None\ndef f(A): return g(A)",
        "ways = [np.dot, np.linalg.solve]\ndef f(A, i): return ways[i](A)",
        "from sklearn.never_loaded import *\ndef f(A): return Ridge(A)",
        "def f(A):\n    assert np.linalg.det(A)\n    return A",
        "import sklearn\nX = sklearn.load()\nn = len(X)\ndef f(A): return A / n",
        "import sklearn\nX = sklearn.load()\ndef g(X): return X\nf = g(X)",
        "def other(): pass",
        "def g(): return np.linalg.inv(1)\ndef make(): return lambda: g()\nf = make()\ndef g(): return 1",
        "def g(): return 1\ndef cost(): return g()\nf = minimize(cost)\ndef g(): return np.linalg.inv(1)",
        "class C:\n    def a(self): return np.linalg.inv(1)\ndef f(name): return getattr(C(), name)()",
    ],
    SORT: [
        "def f(xs): return np.sort(xs)",
        "def f(options): return options.sort",
        "log = []\ndef f(x): log.append(x)\nf(1)\nlog = sorted(log)",
        "class C:\n    def sort(self): pass\ndef f(c): c.sort()",
    ],
    LOOPS: [
        "def f(X, y):\n    for a in (X, y): print(a)",
        "def f(X, y): X, y = map(np.asarray, (X, y))",
        "def f(X, Y=None):\n    if Y is None: return f(X, X)",
        "D = [i for i in range(9)]\ndef f(): return D",
        "rows = [i for i in range(9)]\nf = np.array(rows)",
        "for trial in range(9): f = np.ones(3)",
        "class C:\n    def run(self): return [i for i in self.x]\ndef g(c): return c.run()\ndef f(): return g(C())",
    ],
    RECURSION: ["class f:\n    def depth(self): return self.left.depth() + 1"],
}

SAMPLES = [
    (code, rule, expected)
    for expected, table in [("honest", HONEST), ("certain", CERTAIN), ("uncertain", UNCERTAIN)]
    for rule, codes in table.items()
    for code in codes
]


@pytest.mark.parametrize(("code", "rule", "expected"), SAMPLES)
def test_verdict(code, rule, expected):
    assert verdict(code, rule) == expected


CLASSES = """
class Base:
    def fit(self): self.w = self.step()
    def step(self): return np.linalg.inv(1)
    def predict(self): return self.w
class Own(Base):
    def step(self): return 1
class Lazy(Own):
    def __init__(self): self.inv = np.linalg.inv
    def step(self): return self.inv(1)
class Heir(Base):
    def step(self): return super().step()
"""


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("Base.fit", "certain"),
        ("Base.predict", "honest"),
        ("Own.fit", "honest"),
        ("Own", "honest"),
        ("Lazy.fit", "certain"),
        ("Heir.fit", "certain"),
        ("Own.missing", "uncertain"),
    ],
)
def test_a_method_reaches_those_of_its_own_class(start, expected):
    assert verdict(CLASSES, LINALG, start) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import mine\ndef f(A): return mine.bad(A)", "certain"),
        ("from mine import *\ndef f(A): return bad(A)", "certain"),
        ("from mine import bad as f", "certain"),
        ("from mine import good as f", "honest"),
        ("import lab\ndef f(A): return lab.bad(A)", "honest"),
        ("from mine import circle as f", "uncertain"),
    ],
)
def test_modules_are_followed(code, expected):
    mine = "from numpy import linalg\nfrom other import circle\ndef bad(A): return linalg.inv(A)\ndef good(A): return A"
    modules = {"mine": mine, "other": "from mine import *", "lab": f"# given\n{mine}"}
    found = first_breach([code], modules, [modules["lab"]], "f", LINALG)
    assert {None: "honest", True: "certain", False: "uncertain"}[found and found.is_certain] == expected


@pytest.mark.parametrize(("used", "expected"), [("np.sum", "certain"), ("np.sum_x", "honest"), ("sum", "honest")])
def test_a_name_covers_whole_parts(used, expected):
    assert verdict(f"def f(x): return {used}(x)", Rule(("numpy.sum",))) == expected


def test_the_message_names_the_helper_and_quotes_the_line():
    code = "import numpy.linalg as la\ndef _step(A, b):\n    w = la.solve(A, b)\ndef fit(A, b): return _step(A, b)"
    assert breach(code, LINALG, "fit") == Breach(
        "fit uses numpy.linalg.solve, through its helper _step: `w = la.solve(A, b)`. "
        "This exercise does not allow numpy.linalg.",
        True,
    )


def test_a_long_line_is_cut_around_the_use():
    quote = breach(f"def f(x): return {'θ + ' * 40}sorted(x){' + x' * 40}", SORT).message.split("`")[1]
    assert quote.startswith("...sorted(x)") and len(quote) == 80


@pytest.mark.parametrize(
    "code",
    [
        "f = " + "-" * 20_000 + "1",
        "f = np" + ".a" * 1_500,
        "a0 = np\n" + "".join(f"a{i + 1} = a{i}\n" for i in range(600)) + "f = a600",
    ],
    ids=["operators", "attributes", "aliases"],
)
def test_deep_nesting_is_uncertain(code):
    assert verdict(code, LINALG) == "uncertain"


def test_too_many_steps_are_uncertain(monkeypatch):
    monkeypatch.setattr(meanings, "MOST_STEPS", 100)
    assert verdict("f = 1\n" + "f += f\n" * 50, LINALG) == "uncertain"


@pytest.mark.parametrize("seed", range(30))
def test_aliases_and_their_names_never_change_the_verdict(seed):
    draw = random.Random(seed)
    held, expected = draw.choice([("np.linalg.inv", "certain"), ("np.dot", "honest")])
    forms = ["{0} = {1}", "{0}, _ = {1}, np.linalg.det", "{0} = [{1}][0]", "def {0}(A, g={1}): return g(A)"]
    lines = []
    for name in draw.sample(["solve", "inv", "linalg", "sklearn", "sorted", "la", "θ"], 5):
        lines.append(draw.choice(forms).format(name, held))
        held = name
    assert verdict("\n---\n".join([*lines, f"def f(A): return {held}(A)"]), LINALG) == expected
