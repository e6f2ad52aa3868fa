name: mutsieve comment
description: >-
  Post the comment that the mutsieve action could not, on a pull request from a fork. Use it in a
  workflow that `workflow_run` starts. It runs none of the pull request's code.

inputs:
  token:
    description: "A token with `actions: read` and `pull-requests: write`."
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Download the comments
      uses: actions/download-artifact@v7
      with:
        pattern: mutsieve-comment-*
        merge-multiple: true
        path: ${{ runner.temp }}/mutsieve-comments
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}

    - name: Post them
      shell: bash
      run: node "$GITHUB_ACTION_PATH/post.mjs" "$RUNNER_TEMP/mutsieve-comments"
      env:
        INPUT_TOKEN: ${{ inputs.token }}
