"""Putting names and text into statements that take no parameters."""


def identifier(*parts: str) -> str:
    """A quoted, possibly dotted, name."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"
