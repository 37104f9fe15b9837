"""The engine: clean rows in, blocks of equal scores in order of strictness out."""
