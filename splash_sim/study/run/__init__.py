"""Playing a study, on local workers or on Dask."""
