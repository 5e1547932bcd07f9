"""Study files, the batch runner, the result store, statistics and tuning."""
