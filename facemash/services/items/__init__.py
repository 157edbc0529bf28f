"""A set's pictures: `adding` them, the `catalogue` of them, and serving their files (`media`)."""
