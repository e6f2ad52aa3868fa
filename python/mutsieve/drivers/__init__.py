"""Each driver runs a kind of test suite, and tells a listener when a test starts and ends."""
