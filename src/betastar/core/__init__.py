"""Arrays in, numbers out. Nothing here knows of files, names or precision."""
