"""A scenario by its name, or from a TOML file."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import msgspec

from paybid.experiments.scenarios.catalog import DEFAULT_HORIZON, SCENARIOS
from paybid.experiments.scenarios.contest import CONTESTS, Contest, Entrant
from paybid.experiments.scenarios.rivals import ListedRivals, Phase, UniformRivals
from paybid.experiments.scenarios.scenario import Scenario, check_run_size
from paybid.experiments.scenarios.valuations import ListedValues, UniformValues, Valuations
from paybid.spec import InvalidInput, Market, Numeric, TooLarge
from paybid.spec.numbers import whole
from paybid.spec.settings import check_market

MAX_FILE_BYTES = 10**7


def load_scenario(
    source: str | PathLike[str] = "steady",
    *,
    horizon: int | None = None,
    market: Market | None = None,
    rho: Numeric | None = None,
) -> Scenario:
    """A named scenario or a TOML file's. The keywords replace its own settings."""
    if is_contest(source):
        raise InvalidInput(f"{source} has several bidders: run it with simulate_contest")
    if horizon is not None:
        horizon = whole(horizon, "horizon", least=1)
    if market is not None:
        check_market(market)
    if source in SCENARIOS:
        named, horizon = SCENARIOS[str(source)], horizon or DEFAULT_HORIZON
        market = market or named.market
        check_run_size(market, horizon, market.supply)
        values, worlds, bound = named.build(market, horizon)
        scenario = Scenario(str(source), market, values, worlds, horizon, named.rho, bound)
    else:
        scenario = _read(Path(source), horizon, market)
    return scenario if rho is None else replace(scenario, rho=rho, lower_bound=None)


def is_contest(source: str | PathLike[str]) -> bool:
    """Whether a scenario lists several bidders."""
    return source in CONTESTS or (source not in SCENARIOS and "bidders" in _parse(Path(source)))


def load_contest(source: str | PathLike[str], *, horizon: int | None = None) -> Contest:
    """A named scenario of several bidders, or a TOML file's. `horizon` replaces its own."""
    if not is_contest(source):
        raise InvalidInput(f"{source} lists no [[bidders]]: run it with simulate")
    path = Path(__file__).with_name(f"{source}.toml") if source in CONTESTS else Path(source)
    document, entrants = _parse(path), []
    with _blaming(path):
        file = msgspec.convert(document, _ContestFile, strict=False)
        for place, table in enumerate(file.bidders, start=1):
            name = table.name or f"bidder {place}"
            with _blaming(name):
                market = Market(table.demand, file.market.supply, file.market.tick, table.alpha)
                entrants.append(
                    Entrant(name, table.learner, market, _values(table, market), table.rho)
                )
        rounds = whole(file.horizon if horizon is None else horizon, "horizon", least=1)
        return Contest(path.stem, tuple(entrants), rounds)


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelt key is refused, never ignored."""


class _Market(_Table):
    demand: int
    supply: int
    tick: float | str
    alpha: float | str = 1
    ties: str = "win"


class _Context(_Table):
    values: list[float]
    probability: float | str = 1


class _Range(_Table):
    low: float
    high: float


class _Rivals(_Table):
    low: float | None = None
    high: float | None = None
    count: int | None = None
    swing: float | None = None
    cycles: float | None = None
    bids: list[list[float]] | None = None
    probabilities: list[float] | None = None
    share: float | None = None


class _OwnSide(_Table, kw_only=True):
    contexts: list[_Context] | _Context | None = None
    uniform_values: _Range | None = None
    rho: float | str | None = None


class _File(_OwnSide):
    market: _Market
    rivals: list[_Rivals] | _Rivals
    horizon: int | float = DEFAULT_HORIZON
    format: Literal[1] = 1


class _Sale(_Table):
    supply: int
    tick: float | str


class _Bidder(_OwnSide):
    learner: str
    demand: int
    alpha: float | str = 1
    name: str = ""


class _ContestFile(_Table):
    market: _Sale
    bidders: list[_Bidder]
    horizon: int | float = DEFAULT_HORIZON
    format: Literal[1] = 1


@contextmanager
def _blaming(place: object) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{place}: a TOML file must be saved as UTF-8 ({error})") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, InvalidInput) as error:
        raise InvalidInput(f"{place}: {error}") from None


def _parse(path: Path) -> dict[str, Any]:
    if not path.is_file():
        names = [*SCENARIOS, *CONTESTS]
        close = get_close_matches(str(path).lower(), names, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the names are {', '.join(names)}"
        raise InvalidInput(f"{str(path)!r} is neither a scenario's name nor a file: {hint}")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise TooLarge(f"{path}: a scenario file has at most {MAX_FILE_BYTES:,} bytes")
    with _blaming(path):
        return tomllib.loads(path.read_text("utf-8-sig"))


def _read(path: Path, horizon: int | None, market: Market | None) -> Scenario:
    document = _parse(path)
    with _blaming(path):
        file = msgspec.convert(document, _File, strict=False)
        market = market or Market(**msgspec.structs.asdict(file.market))
        phases = tuple(_phase(table, place) for place, table in enumerate(_each(file.rivals)))
        rounds = horizon or whole(file.horizon, "horizon", least=1)
        return Scenario(path.stem, market, _values(file, market), (phases,), rounds, file.rho)


def _each(tables: Any) -> list[Any]:
    """One table may be written [name] as well as [[name]]."""
    return tables if isinstance(tables, list) else [tables]


def _values(file: _OwnSide, market: Market) -> Valuations:
    if (file.contexts is None) == (file.uniform_values is None):
        raise InvalidInput("give either [[contexts]] or [uniform_values]")
    if file.uniform_values:
        return UniformValues(file.uniform_values.low, file.uniform_values.high)
    return ListedValues.of(market, [(c.values, c.probability) for c in _each(file.contexts)])


def _phase(table: _Rivals, place: int) -> Phase:
    given = {key: x for key, x in msgspec.structs.asdict(table).items() if x is not None}
    with _blaming(f"rivals[{place}]"):
        if "bids" in given and given.keys() <= {"bids", "probabilities", "share"}:
            return ListedRivals(**given)
        if {"low", "high"} <= given.keys() and not {"bids", "probabilities"} & given.keys():
            return UniformRivals(**given)
        raise InvalidInput(
            "give either low and high (with count, swing, cycles) or bids (with probabilities), "
            f"got {', '.join(given) or 'nothing'}"
        )
