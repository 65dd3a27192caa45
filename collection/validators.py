"""The first migration names these here."""

from chat.validators import validate_endpoint, validate_key_variable, validate_parameters

__all__ = ["validate_endpoint", "validate_key_variable", "validate_parameters"]
