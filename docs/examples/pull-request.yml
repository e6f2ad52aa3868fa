# .github/workflows/mutation.yml: gates the lines that a pull request changes.
name: Mutation gate

on:
  pull_request:
  # Runs on main fill the cache that pull requests start from.
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write # for the comment

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install -e . pytest
      - uses: OWNER/mutsieve@REF
        with:
          min-score: 80
          refuse-lost-kills: true
          gate: ${{ github.event_name == 'pull_request' }}
