"""Test amplification: varies the project's own tests, and adds the assertion that they lack."""
