"""The ways in and out of a course: one module for each LMS, one for plain folders, and one for the exchange."""
