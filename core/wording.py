def counted(number: int, noun: str) -> str:
    """Such as "1 dialogue" or "1,200 dialogues"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
