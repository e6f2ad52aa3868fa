"""The first programs: from the tests' source, and from signatures."""
