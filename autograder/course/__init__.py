"""An nbgrader course on disk: its settings, its folders and its assignments."""
