# .github/workflows/mutation-comment.yml: comments on pull requests from forks, whose own runs cannot.
name: Mutation comment

on:
  workflow_run:
    workflows: [Mutation gate]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/mutsieve/comment@REF
