"""The two questions about a run: does the mutant differ, and does the code crash."""
