"""Makes, writes, runs and shrinks calls into the project, for the witness search and the fuzzer."""
