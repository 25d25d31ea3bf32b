"""Choose a model, and add its columns to a table."""
