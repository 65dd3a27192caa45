import detection.background  # noqa: F401
