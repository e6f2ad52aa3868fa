# .github/workflows/mutation-comment.yml: comments on pull requests from forks, whose own runs cannot.
name: Mutation comment

on:
  workflow_run:
    # The gate's `name`. `init` writes mutsieve, or mutsieve-FOLDER for a project in a subfolder.
    workflows: [mutsieve, Mutation gate]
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
