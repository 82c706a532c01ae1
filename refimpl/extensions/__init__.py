"""What goes beyond the papers, built from their pieces."""
