name: tests
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: scripts/test
      - run: .venv/bin/ruff check && .venv/bin/ruff format --check
      - run: .venv/bin/mypy && .venv/bin/lint-imports
      - run: .venv/bin/mkdocs build --strict
