"""How sure a result is: influence values, intervals, the bootstrap, comparisons and power."""
