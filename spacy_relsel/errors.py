"""The error for users' mistakes, which the command line prints without a traceback."""


class InputError(ValueError):
    """Input that can't be used. The message names the place, the cause and, if known, the fix."""


def check_format(what: str, found: object, supported: int) -> None:
    """Refuse a stored thing that a later release wrote."""
    if not isinstance(found, int) or found > supported:
        raise InputError(
            f"{what} has format version {found}, but this release reads up to {supported}. "
            "Upgrade spacy-relsel."
        )
