name: mutsieve
description: Mutation-test a Python project, comment on the gaps in its tests, and gate on the result.
branding:
  icon: filter
  color: purple

inputs:
  project:
    description: The project's folder. Install its dependencies in an earlier step.
    default: .
  python:
    description: The interpreter to use. By default mutsieve finds the project's.
    default: ""
  since:
    description: >-
      Judge only what has changed since the merge base with this ref. The default is a pull
      request's base branch, which needs `fetch-depth: 0`. An empty value judges everything.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  min-score:
    description: The floor for the score, in percent.
    default: ""
  max-material-survivors:
    description: The limit on material survivors.
    default: ""
  max-timeouts:
    description: The limit on mutants that only a timeout detects.
    default: ""
  baseline:
    description: An earlier JSON report. Survivors that it lacks fail the gate.
    default: ""
  refuse-lost-kills:
    description: Set to true to fail when a changed test no longer kills a mutant. Only with `since`.
    default: "false"
  fail-on-unchecked:
    description: Set to true to fail on changed lines that no mutant checks. It needs `since`.
    default: "false"
  gate:
    description: Set to false to report without gating.
    default: "true"
  shard:
    description: Judge one part of the mutants, as I/N. A shard is not gated.
    default: ""
  merge:
    description: A folder that holds the shards' JSON reports. They are merged in place of a run.
    default: ""
  cache:
    description: Set to false to start each run without earlier results.
    default: "true"
  comment:
    description: >-
      Set to false to post no comment on a pull request. The comment needs the permission
      `pull-requests: write`. Without it, as from a fork, the report is in the job's summary.
    default: "true"
  token:
    description: The token for the comment. No other step gets it.
    default: ${{ github.token }}
  search-seconds:
    description: Time for finding the witness and the test of each gap. 0 searches for none.
    default: "60"

outputs:
  score:
    description: The score of the run's scope in percent, unrounded. Empty if it has no mutants.
    value: ${{ steps.run.outputs.score }}
  reports:
    description: The folder with mutsieve.json and, except for a shard, mutsieve.html, mutsieve.md and mutsieve.sarif.
    value: ${{ steps.run.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Install mutsieve
      id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" install
      env:
        MATRIX: ${{ toJSON(matrix) }}

    - name: Restore earlier results
      id: restore
      if: inputs.cache == 'true' && inputs.merge == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ inputs.project }}/.mutsieve
        key: mutsieve:${{ runner.os }}:${{ inputs.project }}:${{ inputs.shard }}:${{ steps.install.outputs.matrix-key }}:${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: "mutsieve:${{ runner.os }}:${{ inputs.project }}:${{ inputs.shard }}:${{ steps.install.outputs.matrix-key }}:"

    - name: Judge the mutants
      id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" run
      env:
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_MIN_SCORE: ${{ inputs.min-score }}
        INPUT_MAX_MATERIAL_SURVIVORS: ${{ inputs.max-material-survivors }}
        INPUT_MAX_TIMEOUTS: ${{ inputs.max-timeouts }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_REFUSE_LOST_KILLS: ${{ inputs.refuse-lost-kills }}
        INPUT_FAIL_ON_UNCHECKED: ${{ inputs.fail-on-unchecked }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_SEARCH_SECONDS: ${{ inputs.search-seconds }}
        MATRIX: ${{ toJSON(matrix) }}

    # Before the gate, so that the run after a failure starts from these results.
    - name: Save the results
      if: inputs.cache == 'true' && inputs.merge == ''
      uses: actions/cache/save@v5
      with:
        path: ${{ inputs.project }}/.mutsieve
        key: ${{ steps.restore.outputs.cache-primary-key }}

    - name: Comment on the pull request
      id: comment
      if: inputs.comment == 'true' && inputs.shard == '' && github.event.pull_request
      shell: bash
      run: node "$GITHUB_ACTION_PATH/comment/post.mjs" "$COMMENTS"
      env:
        COMMENTS: ${{ steps.run.outputs.comments }}
        INPUT_TOKEN: ${{ inputs.token }}

    - name: Keep the comment for a workflow that may post it
      if: steps.comment.outputs.forbidden == 'true'
      uses: actions/upload-artifact@v6
      with:
        name: mutsieve-comment-${{ steps.run.outputs.comment-key }}
        path: ${{ steps.run.outputs.comments }}
        overwrite: true
        retention-days: 1
      # Two jobs for one project can upload the same name at once.
      continue-on-error: true

    - name: Check the gate
      if: inputs.gate != 'false' && inputs.shard == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" gate
      env:
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_MIN_SCORE: ${{ inputs.min-score }}
        INPUT_MAX_MATERIAL_SURVIVORS: ${{ inputs.max-material-survivors }}
        INPUT_MAX_TIMEOUTS: ${{ inputs.max-timeouts }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_REFUSE_LOST_KILLS: ${{ inputs.refuse-lost-kills }}
        INPUT_FAIL_ON_UNCHECKED: ${{ inputs.fail-on-unchecked }}
