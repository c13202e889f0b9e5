"""From a result to words, tables, JSON, figures and the report."""
