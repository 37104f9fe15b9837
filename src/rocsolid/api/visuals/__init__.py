"""What figures, the page and the report show of an analysis, as data for `present` to draw."""
