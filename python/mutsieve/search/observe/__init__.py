"""Looks at what a program has left: what a test could assert, and what an edit could use."""
