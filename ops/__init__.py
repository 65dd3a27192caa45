"""Running Hatan: its processes, health checks, backups and the demo."""
