"""Find files, tell their layout, and read and write their rows."""
