- id: mutsieve
  name: mutsieve
  description: Mutation-tests the lines that a commit changes, and fails on material survivors.
  language: python
  entry: mutsieve run --since HEAD
  args: [--max-material-survivors=0]
  types: [python]
  pass_filenames: false
  require_serial: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
