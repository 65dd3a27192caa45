"""Plain SQL, where benchmarks/worker_loop.py and benchmarks/crowd.py show that the ORM would take most of the time."""
