# .github/workflows/mutation-nightly.yml: judges the whole project on four machines.
name: Nightly mutation run

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install -e . pytest
      - id: mutsieve
        uses: OWNER/mutsieve@REF
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ steps.mutsieve.outputs.reports }}

  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # As in the shards, since an install can generate source files.
      - run: pip install -e . pytest
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/shards
      - id: mutsieve
        uses: OWNER/mutsieve@REF
        with:
          merge: ${{ runner.temp }}/shards
          min-score: 70
      - if: ${{ !cancelled() && steps.mutsieve.outputs.reports }}
        uses: actions/upload-artifact@v6
        with:
          name: mutation-report
          path: ${{ steps.mutsieve.outputs.reports }}
