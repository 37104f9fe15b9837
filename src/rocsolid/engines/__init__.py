"""Rank data that does not fit one process: in passes over files, on Dask or on Spark."""
