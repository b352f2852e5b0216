"""The one error this package raises on purpose."""


class InputError(ValueError):
    """Something the user can mend. The message gives the symptom, the cause and the remedy."""
