"""A scenario by its name, or from a TOML file."""

import tomllib
from dataclasses import replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import msgspec

from paybid.experiments.scenarios.catalog import DEFAULT_HORIZON, SCENARIOS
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


class _File(_Table):
    market: _Market
    rivals: list[_Rivals] | _Rivals
    contexts: list[_Context] | _Context | None = None
    uniform_values: _Range | None = None
    horizon: int | float = DEFAULT_HORIZON
    rho: float | str | None = None
    format: Literal[1] = 1


def _read(path: Path, horizon: int | None, market: Market | None) -> Scenario:
    if not path.is_file():
        close = get_close_matches(str(path).lower(), SCENARIOS, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the names are {', '.join(SCENARIOS)}"
        raise InvalidInput(f"{str(path)!r} is neither a scenario's name nor a file: {hint}")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise TooLarge(f"{path}: a scenario file has at most {MAX_FILE_BYTES:,} bytes")
    try:
        file = msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), _File, strict=False)
        market = market or Market(**msgspec.structs.asdict(file.market))
        phases = tuple(_phase(table, place) for place, table in enumerate(_each(file.rivals)))
        rounds = horizon or whole(file.horizon, "horizon", least=1)
        return Scenario(path.stem, market, _values(file, market), (phases,), rounds, file.rho)
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{path}: a TOML file must be saved as UTF-8 ({error})") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, InvalidInput) as error:
        raise InvalidInput(f"{path}: {error}") from None


def _each(tables: Any) -> list[Any]:
    """One table may be written [name] as well as [[name]]."""
    return tables if isinstance(tables, list) else [tables]


def _values(file: _File, market: Market) -> Valuations:
    if (file.contexts is None) == (file.uniform_values is None):
        raise InvalidInput("give either [[contexts]] or [uniform_values]")
    if file.uniform_values:
        return UniformValues(file.uniform_values.low, file.uniform_values.high)
    return ListedValues.of(market, [(c.values, c.probability) for c in _each(file.contexts)])


def _phase(table: _Rivals, place: int) -> Phase:
    given = {key: x for key, x in msgspec.structs.asdict(table).items() if x is not None}
    try:
        if "bids" in given and given.keys() <= {"bids", "probabilities", "share"}:
            return ListedRivals(**given)
        if {"low", "high"} <= given.keys() and not {"bids", "probabilities"} & given.keys():
            return UniformRivals(**given)
        raise InvalidInput(
            "give either low and high (with count, swing, cycles) or bids (with probabilities), "
            f"got {', '.join(given) or 'nothing'}"
        )
    except InvalidInput as error:
        raise InvalidInput(f"rivals[{place}]: {error}") from None
