"""The one search: runs programs that use the project, for witnesses and for crashes."""
