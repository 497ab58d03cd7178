"""The errors that users see without a traceback."""


class PolytractError(Exception):
    """A problem the user can mend. The message names the cause and the remedy."""


class CorpusError(PolytractError):
    """A recording or `corpus.toml` cannot be read as it is."""


class TooLittleDataError(PolytractError):
    """The corpus is too small for the model that was asked for."""


class ResultsError(PolytractError):
    """A results folder is missing, damaged, too new or cannot be written."""
