"""Adaptive learners that older versions of the format saved. Never write the fixtures again.

Those named for a case played values (0.9, 0.8) at a tick of 0.05, against `RIVALS` in turn.
"""

import json
from base64 import b64decode
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from paybid.optimized import load_learner, make_learner, save_learner, win_counts
from paybid.spec import InvalidInput
from tests.optimized.test_storage import go_on

VERSION_1 = Path(__file__).parents[1] / "fixtures/learners-1"
VALUES, RIVALS = [0.9, 0.8], [[4, 6], [5, 6], [6, 6], [3, 12]]


def case(name):
    return load_learner(VERSION_1 / f"adaptive-full-{name}.json")


@pytest.mark.parametrize("algorithm", ["adaptive-full", "adaptive-bandit"])
def test_the_account_and_the_open_round_are_exact_and_it_saves_again(algorithm, tmp_path):
    path = VERSION_1 / f"{algorithm}.json"
    saved, learner = json.loads(path.read_text())["learner"], load_learner(path)
    remaining = json.loads((VERSION_1 / "expected.json").read_text())[algorithm]["remaining"]
    assert (learner.rounds, str(learner.remaining)) == (20, remaining)
    assert learner.dual == saved["state"]["_dual"]
    assert list(map(list, learner.open_round)) == saved["open_round"]
    save_learner(learner, tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text())["version"] == 3
    assert go_on(load_learner(tmp_path / "again.json")) == go_on(learner)


def test_a_bandit_of_version_2_keeps_all_but_the_score_of_its_trial():
    path = VERSION_1.with_name("learners-2") / "adaptive-bandit.json"
    saved, learner = json.loads(path.read_text())["learner"], load_learner(path)
    assert (learner.rounds, learner.remaining) == (20, Fraction(211, 6))
    assert list(map(list, learner.open_round)) == saved["open_round"]
    for name in "outcomes", "beliefs", "usual", "lags":
        assert getattr(learner, name).tobytes() == b64decode(saved["state"][name]["base64"])
    assert learner.trial.tolist() == [0, 0, 0]
    go_on(learner)


def test_every_win_is_carried_over_and_guides_the_bids_from_the_first():
    learner = case("trained")
    assert (learner.wins == win_counts(learner.market, RIVALS * 100)).all()
    assert learner.advise(VALUES).chances == (1, 0.75)
    for competing in RIVALS * 3:
        assert learner.bid(VALUES) == (6, 6)
        learner.observe(competing=competing)


def test_the_rounds_that_stand_in_for_the_recent_ones_have_the_same_prices():
    for recent, thresholds in zip(case("trained").recent, zip(*RIVALS, strict=True), strict=True):
        assert sorted(recent) == sorted(thresholds * 10)


def test_a_bandit_wins_each_pair_as_often_as_it_had_guessed():
    path = VERSION_1 / "adaptive-bandit-trained.json"
    guess = json.loads(path.read_text())["learner"]["state"]["guess"]
    won, lost = load_learner(path).outcomes
    assert (won / (won + lost)).ravel() == pytest.approx(np.frombuffer(b64decode(guess["base64"])))


def test_one_that_had_played_no_round_is_a_new_one():
    learner = case("fresh")
    assert learner.advise(VALUES) == make_learner(learner.market, "adaptive-full").advise(VALUES)


def test_one_that_had_stopped_below_the_demand_spends_the_rest():
    learner = case("stopped")
    assert (learner.rounds, learner.remaining, learner.stopped) == (60, Fraction(17, 10), False)
    assert learner.seen == 21
    for competing in RIVALS * 5:
        learner.bid(VALUES)
        learner.observe(competing=competing)
    assert 0 <= learner.remaining < 0.3


def test_one_whose_budget_was_below_the_demand_starts_pacing_now():
    learner = case("never-bid")
    new = make_learner(learner.market, "adaptive-full", budget=learner.settings.budget)
    assert (learner.rounds, learner.remaining) == (5, Fraction(8, 5))
    assert learner.dual == new.dual > 0
    assert learner.advise(VALUES) == new.advise(VALUES)


def test_a_file_that_names_the_wrong_version_is_refused(tmp_path):
    saved = json.loads((VERSION_1 / "adaptive-full.json").read_text())
    (tmp_path / "edited.json").write_text(json.dumps(saved | {"version": 2}))
    with pytest.raises(InvalidInput, match="damaged: version 2 needs the field"):
        load_learner(tmp_path / "edited.json")
    save_learner(case("trained"), tmp_path / "new.json")
    saved = json.loads((tmp_path / "new.json").read_text())
    (tmp_path / "edited.json").write_text(json.dumps(saved | {"version": 1}))
    with pytest.raises(InvalidInput, match="damaged: version 1 needs the field"):
        load_learner(tmp_path / "edited.json")
