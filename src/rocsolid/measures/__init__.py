"""What a ranking says. A measure gives one value for each segment, NaN where it is undefined."""
