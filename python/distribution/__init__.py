"""The `mutsieve` command. This package has no Python API: run the command with `--json`."""
