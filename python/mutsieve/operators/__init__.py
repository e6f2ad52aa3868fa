"""The operators that come on top of mutmut's. Each turns a node into edits of the text."""
