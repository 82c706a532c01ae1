"""Ways to look inside the papers' methods. Print a view, or ask it for its `picture()`."""
