"""The one error that the generator reports without a traceback."""


class GeneratorError(Exception):
    """A fault in an annotation file or a header. The text starts with where it is."""
