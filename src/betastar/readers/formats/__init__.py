"""One file a format. Each only turns its input into tables of cells."""
