"""One module for each screen of the app. A route parses, calls a workflow, and shows its result."""
