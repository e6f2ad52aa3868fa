# For work on mutsieve itself. The tools come from `npm ci && npm run setup`.
repos:
  - repo: local
    hooks:
      - id: lint
        name: Biome, ruff and mypy
        entry: npm run --silent lint
        language: system
        pass_filenames: false
      - id: types
        name: tsc
        entry: npx tsc --noEmit
        language: system
        types: [ts]
        pass_filenames: false
