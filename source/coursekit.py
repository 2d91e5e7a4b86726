"""What the notebooks of this course share: the machinery of the self-checks, and some pictures. Nothing to edit."""

import contextlib
import copy
import dis
import functools
import inspect
import linecache
import os
import re
import reprlib
import sys
import time
import traceback
from decimal import Decimal
from numbers import Real

import numpy as np

PASSED = "Passed on a small example. Hidden checks will try other data and other sizes."
FORMAT_ONLY = "The form of your answer is fine. The hidden checks will decide whether it is right."
DELETE_RAISE = "Once your answer is written, delete that line and run its cell again."
SECONDS = 5  # how long a function may run on a small example
CHECKS = {}  # the self-check of each function, by the function's name
UNFINISHED = set()  # the names that are set by cells which stopped at their `raise`


class NotYet(AssertionError):
    """A self-check found something to fix."""

    def _render_traceback_(self):
        """Jupyter shows this in the place of a traceback."""
        return [f"Not yet. {self}"]


class TooLong(BaseException):
    """Stops a function that does not end. Like KeyboardInterrupt, it passes through `except Exception`."""


def need(condition, message):
    if not condition:
        raise NotYet(message)


# Running a self-check


def self_check(check):
    """Make a self-check of some answers. `check` returns what to say if they pass."""

    @functools.wraps(check)
    def run(*answers):
        for name in inspect.currentframe().f_back.f_code.co_names:
            stopped = f"The cell that sets `{name}` stopped at `raise NotImplementedError()`.\n{DELETE_RAISE}"
            need(name not in UNFINISHED, stopped)
        try:
            with np.errstate(all="ignore"):
                print(check(*answers))
        except NotYet:
            raise
        except Exception as error:
            raise NotYet(f"The self-check cannot read a result ({error!r}). Is it of the kind asked for?") from None

    return run


def function_check(check):
    """Make a self-check of the function with the same name. `check` may return a remark on its result's form."""
    name = check.__name__
    CHECKS[name] = check

    @self_check
    @functools.wraps(check)
    def run(function):
        problem, remark, ran = _try(check, function)
        if problem:
            notebook = getattr(function, "__globals__", {})
            raise NotYet(_problem_elsewhere(name, notebook, problem, ran) or problem + _variables_read(notebook, ran))
        lines = [PASSED]
        if remark:
            lines.append(f"But `{name}` {remark}. That can break code which uses it.")
        with contextlib.suppress(OSError, TypeError):  # some functions have no source to read
            if re.search(r"(?m)^\s*raise NotImplementedError", inspect.getsource(function)):
                lines.append("The example did not reach your leftover `raise NotImplementedError()`. Delete that line.")
        return "\n".join(lines)

    return run


def _try(check, function):
    """Run a check. Return its problem and its remark, or None for each, and the notebook's functions that ran."""
    ran, profiler = {}, sys.getprofile()

    def note(frame, event, _):
        if event == "call" and frame.f_globals.get("__name__") == "__main__":
            ran[frame.f_code.co_name] = frame.f_code

    sys.setprofile(note)
    try:
        need(callable(function), f"`{check.__name__}` is {shown(function)}, which is not a function.")
        return None, check(function), ran
    except NotYet as problem:
        return str(problem), None, ran
    finally:
        sys.setprofile(profiler)


def _problem_elsewhere(name, notebook, problem, ran):
    """Say which other exercise has to be fixed before this one can be judged, if any."""
    wait = f"Mend that first, and run this check again: `{name}` may be right."
    for other, check in CHECKS.items():
        if other == name or other not in ran or other not in notebook:
            continue
        other_problem, remark, other_ran = _try(check, notebook[other])
        if other_problem and name not in other_ran:
            return f"`{name}` calls `{other}`, which does not pass its own self-check. {wait}"
        if remark:
            with _returning_arrays(notebook, other):
                if _try(CHECKS[name], notebook.get(name))[0] != problem:
                    return f"`{name}` calls `{other}`, which {remark}. {wait}"
    return None


@contextlib.contextmanager
def _returning_arrays(notebook, name):
    """For a moment, make a function of the notebook return its numbers as a plain array."""
    function = notebook[name]
    notebook[name] = lambda *args, **kwargs: np.squeeze(np.asarray(function(*args, **kwargs), dtype=float))
    try:
        yield
    finally:
        notebook[name] = function


def _variables_read(notebook, ran):
    """Ask about the notebook's arrays and numbers that stand in the code which ran."""
    steps = [step for code in ran.values() for step in dis.get_instructions(code)]
    names = sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"})
    listed = ", ".join(f"`{name}`" for name in names if isinstance(notebook.get(name), (np.ndarray, Real)))
    return f"\nYour code takes {listed} from the notebook, not from an argument. Is that meant?" if listed else ""


# Errors in the student's code


def _own_lines(error):
    """List the frames and line numbers of the notebook that an error passed through, the innermost last."""
    places = traceback.walk_tb(error.__traceback__)
    return [(frame, number) for frame, number in places if frame.f_globals.get("__name__") == "__main__"]


def _line(frame, number):
    return linecache.getline(frame.f_code.co_filename, number).strip()


def _explain(error):
    """Say where the student's code stopped, with the shapes of the arrays that those lines name."""
    places = _own_lines(error)
    if places and _line(*places[-1]).startswith("raise NotImplementedError"):
        frame, number = places[-1]
        where = "This cell" if frame.f_code.co_name.startswith("<") else f"`{frame.f_code.co_name}`"
        return f"{where} stopped at line {number}, `{_line(frame, number)}`.\n{DELETE_RAISE}"
    report = [f"Calling your function on the example gave {traceback.format_exception_only(error)[-1].strip()}"]
    for frame, number in places[-3:]:
        line, variables = _line(frame, number), {**frame.f_globals, **frame.f_locals}
        report.append(f"  in {frame.f_code.co_name}, line {number}:  {line}")
        for name in dict.fromkeys(re.findall(r"(?<![\w.])\w+", line.partition("#")[0])):
            if isinstance(variables.get(name), (np.ndarray, np.number)):
                report.append(f"      {name} has shape {variables[name].shape}")
            elif isinstance(variables.get(name), list):
                report.append(f"      {name} is a list of length {len(variables[name])}")
    return "\n".join(report)


def _after_cell(result):
    """Explain a leftover `raise` where it stops a cell, and remember it for that cell's self-check."""
    if result is None:
        return
    error = result.error_in_exec
    places = _own_lines(error) if isinstance(error, NotImplementedError) else []
    is_leftover = places and _line(*places[-1]).startswith("raise NotImplementedError")
    if is_leftover:
        print(_explain(error))
    names = re.findall(r"(?m)^(?:def +|(?=\w+ *=))(\w+)", result.info.raw_cell)  # `def name` or `name =`
    if is_leftover and len(places) == 1:
        UNFINISHED.update(names)
    elif not os.getenv("NBGRADER_VALIDATING"):  # Validate runs each cell once, so there this is another cell
        UNFINISHED.difference_update(names)


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    _shell.events.register("post_run_cell", _after_cell)


# What a function returns


@contextlib.contextmanager
def _time_limit():
    """Raise TooLong in the notebook's code if it runs for too long. Unlike a signal, this also works on Windows."""
    deadline, lines, debugger = time.monotonic() + SECONDS, 0, sys.gettrace()

    def watch(frame, event, _):
        nonlocal lines
        if frame.f_globals.get("__name__") != "__main__":
            return None
        lines += 1
        if lines > 500 and time.monotonic() > deadline:  # a few slow lines, such as an import, are not a loop
            raise TooLong
        return watch

    if debugger:
        yield
        return
    sys.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(None)


def call(function, *arguments, returns=True):
    """Call the student's function on copies, and see that it leaves them alone."""
    given = copy.deepcopy(arguments)
    try:
        with _time_limit():
            result = function(*given)
    except TooLong as error:
        frame, number = _own_lines(error)[0]
        raise NotYet(
            f"`{frame.f_code.co_name}` was stopped after {SECONDS} seconds on a small example, at line {number}, "
            f"`{_line(frame, number)}`.\nDoes a loop never end? See whether its condition can become false."
        ) from None
    except (Exception, SystemExit) as error:
        raise NotYet(_explain(error)) from None
    for position, (before, after) in enumerate(zip(arguments, given, strict=True), 1):
        if isinstance(before, np.ndarray):
            need(
                np.array_equal(before, after),
                f"Your function changes the array that it is given as argument {position}. Do you write into it, as "
                "`a -= b`, `a[i] = b` and shuffling do? Work on a copy.",
            )
    need(result is not None or not returns, "Your function returns None. Does every way through it end in a `return`?")
    return result


def shown(value):
    """Describe a value in a few words."""
    if isinstance(value, (np.ndarray, np.number)) and value.dtype.kind in "iuf":
        if value.size > 12 or value.size == 0:
            return f"an array of shape {value.shape}"
        return np.array2string(np.asarray(value), formatter={"all": "{:.6g}".format}).replace("\n", "")
    if isinstance(value, (list, tuple)) and (len(value) > 6 or any(isinstance(each, np.ndarray) for each in value)):
        return f"a {type(value).__name__} of length {len(value)}"
    if value is None or isinstance(value, (str, Real, complex, list, tuple, set, dict, np.ndarray)):
        return reprlib.repr(value)
    return f"an object of type {type(value).__name__}"


def parts(result, names):
    """The results of a function that returns several."""
    count = len(names.split(","))
    is_whole = isinstance(result, (tuple, list)) and len(result) == count
    need(is_whole, f"Your function returns {shown(result)}. It should return {count} things: {names}.")
    return result


def as_array(value):
    """Return real numbers as an array with no axes of length one, and None for anything else."""
    with contextlib.suppress(Exception):  # a ragged list, a huge integer, or an object that refuses
        array = np.asarray(value)
        if array.dtype.kind in "iuf" or all(isinstance(each, (Real, Decimal)) for each in array.flat):
            return np.squeeze(array.astype(float))
    return None


def is_number(value):
    array = as_array(value)
    return array is not None and array.shape == () and bool(np.isfinite(array))


def is_near(value, expected):
    value, expected = as_array(value), as_array(expected)
    return value is not None and value.shape == expected.shape and np.allclose(value, expected, rtol=1e-4, atol=1e-6)


def need_shape(what, value, shape):
    """Return the value as an array, if it has the shape."""
    array, wanted = as_array(value), f"an array of numbers with shape {shape}" if shape else "one number"
    need(array is not None, f"{what} is {shown(value)} on the example. It should be {wanted}.")
    seen = f"has shape {np.shape(value)}" if np.ndim(value) else "is one number"
    need(array.shape == shape, f"{what} {seen} on the example. It should be {wanted}.")
    return array


def compare(what, value, right, wrong=(), advice="The example is in selfcheck.py: work it out on paper, and compare."):
    """`right` lists the values that pass; `wrong` pairs a value with the hint for it."""
    if any(is_near(value, each) for each in right):
        return
    hints = [hint for each, hint in wrong if is_near(value, each)]
    array = as_array(value)
    if array is None or not (hints or array.shape in map(np.shape, right)):
        need_shape(what, value, np.shape(right[0]))
    if not np.isfinite(array).all():
        advice = "Does something divide by zero, average no numbers at all, or overflow?"
    raise NotYet(f"{what} is {shown(array)} on the example, which is not right. {hints[0] if hints else advice}")


def remark_on_form(result):
    """Remark on right numbers that are not a plain array."""
    shape = as_array(result).shape
    if type(result) is not np.ndarray:
        return f"returns a {type(result).__name__}, not a NumPy array of shape {shape}"
    return f"returns shape {result.shape}, not {shape}" if result.shape != shape else None


# Plots and choices


def drawn(function, *arguments):
    """The plots in which the function draws data. They are not shown."""
    import matplotlib.pyplot as plt

    names = ("plot", "scatter", "xlabel", "ylabel", "yscale", "title", "legend", "grid", "show", "close")
    originals, before = {name: getattr(plt, name) for name in names}, set(plt.get_fignums())
    for name, original in originals.items():
        advice = f"Change any `plt.{name} = ...` to a call, and restart the kernel. This function may be right."
        need(callable(original), f"`plt.{name}` was overwritten before this check, and is no function now. {advice}")
    plt.figure()  # so that nothing lands on a figure that is open already
    plt.show = lambda *args, **kwargs: plt.figure()  # what comes after it is another figure
    plt.close = lambda *args, **kwargs: None
    try:
        call(function, *arguments, returns=False)
        for name in names:
            need(callable(getattr(plt, name)), f"Your function overwrites `plt.{name}`. Call it: plt.{name}(...).")
        found = [axes for number in sorted(set(plt.get_fignums()) - before) for axes in plt.figure(number).axes]
    finally:
        vars(plt).update(originals)
        for number in set(plt.get_fignums()) - before:
            plt.close(number)
    found = [axes for axes in found if axes.has_data()]
    need(found, "Your function draws no data. Use plt.plot and its relatives.")
    return found


def need_labels(axes):
    """A label may also stand on the whole figure, or on a plot beside this one."""
    for side in "xy":
        labels = [getattr(each, f"get_{side}label")() for each in axes.figure.axes]
        on_figure = getattr(axes.figure, f"get_sup{side}label", str)()  # older versions of matplotlib lack it
        need(on_figure or any(labels), f"The {side} axis has no label. See plt.{side}label.")


def heights(axes):
    """The y values of each line and of each set of dots in a plot, and of its bars."""
    found = [line.get_ydata() for line in axes.lines] + [dots.get_offsets()[:, 1] for dots in axes.collections]
    return found + [bars.datavalues for bars in axes.containers if hasattr(bars, "datavalues")]


def is_logarithmic(axes):
    return axes.get_yscale() in ("log", "symlog")


def has_legend(axes):
    return any(len(legend.get_texts()) > 1 for legend in [axes.get_legend(), *axes.figure.legends] if legend)


def word(answer):
    """An answer's letters alone, in lower case."""
    return re.sub("[^a-z]", "", str(answer).lower())


def entries(name, answer):
    """A dictionary of answers, with each key as a number or a word."""
    need(isinstance(answer, dict), f"`{name}` is {shown(answer)}. It should be a dictionary, as in the blank cell.")
    found = {}
    for key, value in answer.items():
        try:
            found[float(key)] = value
        except (TypeError, ValueError, OverflowError):
            found[word(key)] = value
    return found


@self_check
def letters(answer, offered, count=1):
    """The form of an answer to a choice question."""
    text = " ".join(map(str, answer)) if isinstance(answer, (list, tuple, set)) else str(answer)
    text = re.sub(r"\b(and|options?)\b", ",", text.lower())
    copied_option = re.match(r"\W*([a-z])[.):]\s+[a-z]{2}", text)
    chosen = set(copied_option[1] if copied_option else word(text))
    example = '"x"' if count == 1 else '"x, y"'
    need(
        len(chosen) == count and chosen <= set(offered),
        f"Your choice is {shown(answer)}. Write {count} of the letters {', '.join(offered)} in quotes, like {example}.",
    )
    return FORMAT_ONLY


# Data and pictures


def with_ones(features):
    """The features, after a column of ones."""
    return np.column_stack([np.ones(len(features)), features])


def flat(values):
    """Numbers as a plain one-dimensional array, whichever way they were packed."""
    return np.asarray(values, dtype=float).ravel()


def legend_above(axes):
    """Put the legend above a plot, where it cannot cover any data. A title then needs `pad=24`."""
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncol=3, frameon=False, borderaxespad=0, columnspacing=1)


def show_curves(curves, x_label="step", y_label="cost"):
    """Named curves, on a logarithmic axis."""
    import matplotlib.pyplot as plt

    for name, values in curves.items():
        plt.plot(flat(values), label=name)
    plt.gca().set(xlabel=x_label, ylabel=y_label, yscale="log")
    legend_above(plt.gca())
    plt.show()


def cost_map(cost, across, up, paths, labels=("first parameter", "second parameter"), axes=None):
    """Draw the contours of cost(a, b), which must take arrays, and over them some named paths of points."""
    import matplotlib.pyplot as plt

    axes = axes or plt.subplots(figsize=(6.4, 4.4))[1]
    a, b = np.meshgrid(np.linspace(*across, 70), np.linspace(*up, 70))
    heights = cost(a, b)
    levels = heights.min() + np.ptp(heights) * np.linspace(0.04, 1, 14) ** 2.5
    axes.contour(a, b, heights, levels, colors="0.75", linewidths=0.8, linestyles="solid")
    for name, path in paths.items():
        path = np.array([np.ravel(point) for point in path], dtype=float)
        (line,) = axes.plot(*path.T, ".-", markersize=4, linewidth=1, label=name)
        axes.plot(*path[-1], "o", color=line.get_color(), markeredgecolor="black", zorder=3)
    axes.set(xlim=across, ylim=up, xlabel=labels[0], ylabel=labels[1])
    if any(not name.startswith("_") for name in paths):
        legend_above(axes)
    return axes


def line_cost(x, y):
    """The height of the bowl over (intercept, slope), for drawing only: from the data's means and spreads."""
    (xx, xy), (_, yy) = np.cov(x, y, bias=True)
    return lambda a, b: (a + b * x.mean() - y.mean()) ** 2 + b * b * xx - 2 * b * xy + yy


def lecture_data():
    """The 100 points of the lecture, and its starting guess."""
    generator = np.random.RandomState(42)
    x = 2 * generator.rand(100)
    return x, 4 + 3 * x + generator.randn(100), generator.randn(2)
