"""One file a format. Each turns its input into tables of cells, and asks its caller what a header is."""
