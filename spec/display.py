"""Results that Jupyter shows as a picture or a table."""

from pkgutil import resolve_name


class Displayed:
    """`paybid.harness.notebook` does the drawing, and is imported only when Jupyter asks."""

    __slots__ = ()

    def _repr_mimebundle_(self, **_: object) -> object:
        return resolve_name("paybid.harness.notebook:shown")(self)
