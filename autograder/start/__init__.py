"""First steps: a new course, a new assignment, the demo, and a look at the machine."""
