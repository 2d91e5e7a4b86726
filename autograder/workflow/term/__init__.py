"""What lasts over a term, or is given to many at once: enrolment, groups, excusals and extensions."""
