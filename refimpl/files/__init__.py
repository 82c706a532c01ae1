"""The only code that opens images, masks, data sets and models. It knows only arrays."""
