"""Settings, URLs and the entry point."""

__version__ = "0.1.0"
