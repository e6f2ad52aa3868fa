# .gitlab-ci.yml: gates the lines that a merge request changes.
# It is for a project whose test jobs run in merge request pipelines. If yours have no `rules`, this job
# would start a pipeline without them, and GitLab would check only that one: use `mutsieve init --ci gitlab`.
mutation:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  cache:
    key: mutsieve-$CI_COMMIT_REF_SLUG
    paths: [.mutsieve/]
    when: always
  before_script:
    - pip install -e . pytest git+https://github.com/OWNER/mutsieve.git@REF
  script:
    - mutsieve run --since "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}" --no-gate
    - mutsieve report --format junit --output mutation.xml
    - mutsieve report --format html --search-seconds 60 --output mutation.html
    - mutsieve gate --min-score 80 --refuse-lost-kills
  artifacts:
    when: always
    expose_as: Mutation report
    paths: [mutation.html]
    reports:
      junit: mutation.xml
