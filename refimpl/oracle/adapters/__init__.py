"""Plain arrays in and one array out, around the functions that take anything richer."""
