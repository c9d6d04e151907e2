"""Failures that the user can put right."""


class PavecastError(Exception):
    """The message names the cause and says what to do next."""


class LockedError(PavecastError):
    """Another program holds the warehouse file."""
