"""Each writes a document in one format, and keeps users' text as text in it."""
