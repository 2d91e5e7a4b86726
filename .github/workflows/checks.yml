name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    name: make ${{ matrix.targets }}, Python ${{ matrix.python }}
    # This image comes with Chrome and PostgreSQL, and its kernel has Landlock.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - {python: "3.11", targets: lint test-all}
          - {python: "3.11", targets: test-lowest}
          - {python: "3.13", targets: test}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make ${{ matrix.targets }}

  macos:
    name: Seatbelt on macOS
    runs-on: macos-14
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: pip install -c constraints.txt -e ".[test]"
      - run: pytest tests/rounds/test_macos.py tests/rounds/test_ordinary.py
