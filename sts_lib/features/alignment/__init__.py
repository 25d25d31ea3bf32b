"""Word alignment: which word answers which, the conflicts between them, and features of both."""
