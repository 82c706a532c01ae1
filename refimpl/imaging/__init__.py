"""Image processing that belongs to no one paper."""
