# Settings of this course, for both `autograder` and `nbgrader`.
# Import nothing here: if this file raises, nbgrader carries on without it, and so without the sandbox.
c = get_config()  # noqa: F821
here = __file__.removesuffix("nbgrader_config.py")

c.CourseDirectory.course_id = "descent"
c.CourseDirectory.root = here[:-1] or "."

# A local exchange. On a JupyterHub, name a folder that students can reach.
c.Exchange.root = here + "exchange"

# Deadlines are typed and shown in this zone, such as "Europe/London".
c.Autograder.timezone = "UTC"

# The shipped notebooks need under a second a cell, so an endless loop can be stopped early.
c.Autograder.cell_seconds = 10
c.Autograder.call_seconds = 2

# Late work costs nothing until these are set.
# c.LatePolicy.grace_minutes = 15
# c.LatePolicy.percent_per_day = 10
# c.LatePolicy.cutoff_days = 5
# c.LatePolicy.slip_days = 3

# What `autograder watch` gives students before the deadline. These are the defaults.
# c.Practice.tries = 3
# c.Practice.show = "findings"  # or "verdicts", or "points"
# c.Practice.after_deadline = False

# Formgrader's buttons and nbgrader's commands for staff do what `autograder` does.
# If you set up an exchange plugin such as ngshare, do that above this line.
c.ExchangeFactory.exchange = "autograder.formgrader.Toolkit"
