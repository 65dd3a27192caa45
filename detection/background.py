from detection.actions import request_answer, request_detection  # noqa: F401
