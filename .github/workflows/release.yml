# A tag vVERSION publishes both packages by trusted publishing. Started by hand, it only tests them.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.14
            3.11
      - name: Check that the tag names the version
        if: github.event_name == 'push'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: .ci/run
      - name: Build the packages
        run: |
          .tools/lint/bin/uv build --out-dir build/packages
          # npm accepts provenance only if the package names the repository that built it.
          npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm pack --pack-destination build/packages
      - uses: actions/upload-artifact@v6
        with:
          name: packages
          path: build/packages
          if-no-files-found: error

  install:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        cases: [wheel pre-commit action, init, npm, npx library, python conda poetry]
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/download-artifact@v7
        with:
          name: packages
          path: ${{ runner.temp }}/packages
      - run: npm ci --ignore-scripts
      - run: npm run matrix -- ${{ matrix.cases }}
        env:
          MATRIX_PACKAGES: ${{ runner.temp }}/packages

  pypi:
    if: github.event_name == 'push'
    needs: install
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: packages
          path: dist
      - run: rm dist/*.tgz
      - uses: pypa/gh-action-pypi-publish@release/v1

  npm:
    if: github.event_name == 'push'
    needs: install
    runs-on: ubuntu-latest
    environment: npm
    permissions:
      id-token: write
    steps:
      # Trusted publishing needs npm 11.5.1 or later, which Node 24 has.
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v7
        with:
          name: packages
      - run: npm publish ./mutsieve-*.tgz
