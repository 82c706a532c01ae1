"""The wide-context forest: the structured forest's cheapest ideas, on a coarse grid of cells."""
