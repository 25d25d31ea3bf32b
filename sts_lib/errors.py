"""The one exception for mistakes that a user can mend."""


class StsError(ValueError):
    """Bad input, a bad option or a damaged file. The message names the cause and the remedy."""
