"""Records what a run of the tests uses: the project's code, its files and the environment."""
