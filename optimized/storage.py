"""A learner as one JSON file, from which it goes on with exactly the same bids."""

import base64
import hashlib
import json
import os
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from paybid.optimized.factory import learner_for
from paybid.optimized.files import note_content, replace_file
from paybid.optimized.learner import FastLearner
from paybid.optimized.migration import restore
from paybid.spec import Budget, InvalidInput, Market, Settings
from paybid.spec.numbers import refusal
from paybid.spec.validation import check_bid, check_values

FORMAT = "paybid-learner"
VERSION = 3


def save_learner(learner: FastLearner, path: str | os.PathLike[str]) -> None:
    """Write the learner, with its budget and any open round. A crash leaves the old file whole.

    It is refused if the file has changed since this learner was loaded from it or saved to it.
    """
    if not isinstance(learner, FastLearner):
        raise refusal("learner", "one of paybid.optimized", learner)
    target = Path(path).resolve()
    if target.is_dir() or not target.parent.is_dir():
        raise refusal("path", "a file in a folder that exists", os.fspath(path))
    with learner.held():
        content = {
            "settings": _settings_as_data(learner.settings),
            "random": learner.random.bit_generator.state,
            "open_round": learner.open_round,
            "state": {name: getattr(learner, name) for name in learner.STATE},
        }
        heading = {"format": FORMAT, "version": VERSION, "sha256": _digest(content)}
        replace_file(learner.files, target, _encode({**heading, "learner": content}))


def load_learner(path: str | os.PathLike[str]) -> FastLearner:
    """The learner that `save_learner` wrote, with its budget and any open round."""
    source = Path(path).resolve()
    written = source.read_bytes()
    content, version = _parse(written, Path(path))
    settings = _settings_from_data(content["settings"])
    learner = learner_for(settings)
    note_content(learner.files, source, written)
    learner.random.bit_generator.state = content["random"]
    state = {name: _from_data(data) for name, data in content["state"].items()}
    try:
        restore(learner, state, version)
    except KeyError as name:  # The checksum leaves the version out.
        raise InvalidInput(f"{path} is damaged: version {version} needs the field {name}") from None
    if content["open_round"]:
        values, bid = content["open_round"]
        learner.open_round = check_values(settings.market, values), check_bid(settings.market, bid)
    return learner


def _parse(written: bytes, path: Path) -> tuple[Any, int]:
    try:
        saved = json.loads(written)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} is damaged, or not a saved learner: {error}") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InvalidInput(f"{path} is damaged, or not a saved learner: its format is not {FORMAT}")
    version = saved.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InvalidInput(
            f"{path} has format version {version}, newer than the {VERSION} that this paybid "
            "reads: upgrade paybid"
        )
    if version not in range(1, VERSION + 1) or saved.get("sha256") != _digest(saved.get("learner")):
        raise InvalidInput(f"{path} is damaged: its content does not match its checksum")
    return saved["learner"], saved["version"]


def _digest(content: object) -> str:
    """Of the content and not the bytes, so that other line endings or indentation do no harm."""
    return hashlib.sha256(_encode(content)).hexdigest()


def _encode(content: object) -> bytes:
    return json.dumps(content, sort_keys=True, default=_as_data).encode()


def _as_data(value: Any) -> object:
    if isinstance(value, np.ndarray):
        data = base64.b64encode(value.tobytes()).decode()
        return {"dtype": value.dtype.str, "shape": value.shape, "base64": data}
    return str(value) if isinstance(value, Fraction) else value.item()


def _from_data(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    flat = np.frombuffer(base64.b64decode(data["base64"]), data["dtype"])
    return flat.reshape(data["shape"]).astype(flat.dtype.newbyteorder("="))


def _settings_as_data(settings: Settings) -> dict[str, Any]:
    return {
        **vars(settings),
        "market": asdict(settings.market),
        "contexts": list(settings.contexts.items()),
        "budget": settings.budget and asdict(settings.budget),
    }


def _settings_from_data(data: dict[str, Any]) -> Settings:
    return Settings(
        Market(**data["market"]),
        data["algorithm"],
        Fraction(data["eta"]),
        data["decay"],
        Fraction(data["delta"]),
        {tuple(map(Fraction, values)): Fraction(chance) for values, chance in data["contexts"]},
        data["budget"] and Budget(**data["budget"]),
        data["seed"],
    )
