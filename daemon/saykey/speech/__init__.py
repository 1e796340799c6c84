"""The worker process, its models and their store."""
