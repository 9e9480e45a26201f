"""Showing results: a count in words, and a picture or a table in Jupyter."""

from pkgutil import resolve_name


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Displayed:
    """`paybid.harness.notebook` does the drawing, and is imported only when Jupyter asks."""

    __slots__ = ()

    def _repr_mimebundle_(self, **_: object) -> object:
        return resolve_name("paybid.harness.notebook:shown")(self)
