"""Takes from an LMS, and sends to it, through its API. No step holds the record's lock while it waits for the LMS."""
