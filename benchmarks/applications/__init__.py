"""Real tasks in real applications, at `lean` and under each level that load can impose."""
