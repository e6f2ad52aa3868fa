#!/usr/bin/env bash
# The steps of action.yml: `install`, `run` and `gate`. Inputs arrive as INPUT_* variables.
set -eo pipefail

home=$(cd "$(dirname "$0")/.." && pwd)
command=$home/dist/bin/mutsieve.js
[[ -f $command ]] || command=$home/build/action/dist/bin/mutsieve.js
baseline=(${INPUT_BASELINE:+"--baseline=$INPUT_BASELINE"})
rules=(
  "${baseline[@]}"
  ${INPUT_MIN_SCORE:+"--min-score=$INPUT_MIN_SCORE"}
  ${INPUT_MAX_MATERIAL_SURVIVORS:+"--max-material-survivors=$INPUT_MAX_MATERIAL_SURVIVORS"}
  ${INPUT_MAX_TIMEOUTS:+"--max-timeouts=$INPUT_MAX_TIMEOUTS"}
)
[[ $INPUT_REFUSE_LOST_KILLS != true || -z $INPUT_SINCE ]] || rules+=(--refuse-lost-kills)
[[ $INPUT_FAIL_ON_UNCHECKED != true ]] || rules+=(--fail-on-unchecked)

# The job's values in its matrix, as one line of JSON. Empty outside a matrix.
matrix=$(node -p 'JSON.stringify(JSON.parse(process.env.MATRIX || "null") ?? undefined) ?? ""')

checksum() {
  printf %s "$1" | cksum | cut -d ' ' -f 1
}

mutsieve() {
  node "$command" "$1" "--project=$INPUT_PROJECT" \
    ${INPUT_PYTHON:+"--python=$INPUT_PYTHON"} "${@:2}"
}

# The runner obeys workflow commands in the log, and the log quotes the project's code and tests.
as_text() {
  local token status=0
  token=$(node -p 'crypto.randomUUID()')
  echo "::stop-commands::$token"
  "$@" 2>&1 || status=$?
  echo "::$token::"
  return "$status"
}

judge() {
  if [[ -n $INPUT_MERGE ]]; then
    local shards=() file
    while IFS= read -r -d '' file; do shards+=("$file"); done < <(
      find "$(cd -- "$INPUT_MERGE" && pwd)" -name '*.json' -print0
    )
    mutsieve merge --json "${shards[@]}" >"$outcome"
  else
    mutsieve run --json --no-gate "${baseline[@]}" ${INPUT_SINCE:+"--since=$INPUT_SINCE"} \
      ${INPUT_SHARD:+"--shard=$INPUT_SHARD"} >"$outcome"
  fi
}

write_reports() {
  mutsieve report --format json --output "$reports/mutsieve.json" || return
  [[ -z $INPUT_SHARD ]] || return 0
  # The first report stores the witnesses that it finds, and the others show them too.
  mutsieve report "${rules[@]}" --format markdown --output "$reports/mutsieve.md" \
    "--search-seconds=$INPUT_SEARCH_SECONDS" &&
    cat "$reports/mutsieve.md" >>"$GITHUB_STEP_SUMMARY" &&
    mkdir "$comments" && cp "$reports/mutsieve.md" "$comments/$key.md" &&
    { [[ -z $matrix ]] || printf '\nThe job of this matrix:\n\n    %s\n' "$matrix" >>"$comments/$key.md"; } &&
    mutsieve report "${rules[@]}" --format html --output "$reports/mutsieve.html" &&
    mutsieve report "${rules[@]}" --format sarif --output "$reports/mutsieve.sarif" &&
    mutsieve report "${rules[@]}" --format github >"$annotations"
}

case $1 in
install)
  [[ -f $command ]] || node "$home/scripts/standalone.mjs" "$home/build/action"
  # A cache key may have no comma, and at most 512 characters.
  echo "matrix-key=${matrix:+$(checksum "$matrix")}" >>"$GITHUB_OUTPUT"
  ;;
run)
  work=$(mktemp -d "$RUNNER_TEMP/mutsieve.XXXXXX")
  outcome=$work/outcome.json annotations=$work/annotations reports=$work/reports comments=$work/comments
  # Each project of a repository, and each job of a matrix, has a comment of its own.
  key=$(checksum "$INPUT_PROJECT$matrix")
  as_text judge
  as_text write_reports
  [[ ! -f $annotations ]] || cat "$annotations"
  score=$(node -p 'String(JSON.parse(fs.readFileSync(0)).score ?? "")' <"$outcome")
  printf '%s\n' "score=$score" "reports=$reports" "comments=$comments" "comment-key=$key" \
    >>"$GITHUB_OUTPUT"
  ;;
gate)
  as_text mutsieve gate "${rules[@]}"
  ;;
*)
  echo "usage: action.sh install|run|gate" >&2
  exit 2
  ;;
esac
