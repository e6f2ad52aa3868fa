"""Every use of a library's private parts, in one module for each library.

Each has a test that fails when the library changes, and does nothing harmful if a part is missing.
"""
