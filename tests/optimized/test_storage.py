"""A saved learner goes on as if it had never stopped, and a bad file is refused."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from paybid import reference
from paybid.optimized import clear, load_learner, make_learner, save_learner
from paybid.spec import ALGORITHMS, PROTOCOL_ALGORITHMS, Budget, InvalidInput, Market

MARKET = Market(2, 3, "1/6", 0.5, "lose")
CONTEXTS = [((0.9, 0.4), 0.75), (("2/3", "1/3"), 0.25)]
FIXTURES = Path(__file__).parents[1] / "fixtures"


def close_round(learner, competing):
    if ALGORITHMS[learner.settings.algorithm].feedback == "competing":
        learner.observe(competing=competing)
    else:
        learner.observe(allocation=clear(MARKET, *learner.open_round, competing).allocation)


def go_on(learner, rounds=40):
    """Close the open round, play on, and leave another open."""
    random, bids = np.random.default_rng(learner.rounds), []
    for _ in range(rounds):
        close_round(learner, random.integers(0, 5, 3))
        bids.append(list(learner.bid(CONTEXTS[random.integers(2)][0])))
    return {"bids": bids, "remaining": str(learner.remaining), "dual": learner.dual}


def midway(algorithm):
    options = {"contexts": CONTEXTS, "delta": 0.2, "eta": 0.3}
    taken = {name: options[name] for name in options.keys() & ALGORITHMS[algorithm].options}
    learner = make_learner(MARKET, algorithm, budget=Budget(0.1, 200), seed=7, **taken)
    learner.bid(CONTEXTS[1][0])
    go_on(learner, 20)
    return learner


@pytest.fixture
def saved(tmp_path):
    save_learner(midway("full"), tmp_path / "bidder.json")
    return tmp_path / "bidder.json"


def test_another_process_makes_exactly_the_same_bids(tmp_path):
    learners = {str(tmp_path / name): midway(name) for name in ALGORITHMS}
    for path, learner in learners.items():
        save_learner(learner, path)
    printed = subprocess.check_output([sys.executable, __file__, *learners], text=True)
    assert json.loads(printed) == [go_on(learner) for learner in learners.values()]


@pytest.mark.parametrize(
    ("version", "algorithm"),
    [*((1, name) for name in PROTOCOL_ALGORITHMS), (2, "adaptive-full"), (3, "adaptive-bandit")],
)
def test_saved_files_still_open(version, algorithm):
    """The files are `midway` as each version saved it. Never write them again."""
    folder = FIXTURES / f"learners-{version}"
    learner = load_learner(folder / f"{algorithm}.json")
    expected = json.loads((folder / "expected.json").read_text())[algorithm]
    assert (learner.rounds, str(learner.remaining)) == (20, expected["remaining"])
    close_round(learner, [1, 2, 3])
    values = CONTEXTS[0][0]
    chances = learner.probabilities(values, reference.strategies(MARKET, values))
    # `exp` may differ by an ulp.
    assert chances == pytest.approx(expected["probabilities"], abs=1e-12)


def test_a_fresh_learner_without_seed_or_budget(tmp_path):
    learner = make_learner(MARKET, "bandit-known", contexts=CONTEXTS)
    save_learner(learner, tmp_path / "bidder")
    again = load_learner(tmp_path / "bidder")
    assert (again.settings, again.open_round) == (learner.settings, None)
    assert again.sample((0.9, 0.4), 50) == learner.sample((0.9, 0.4), 50)


def test_a_cut_or_a_changed_byte_is_noticed(saved):
    whole, original = saved.read_bytes(), json.loads(saved.read_bytes())
    for place in range(0, len(whole), 5):
        for damaged in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :],
        ):
            saved.write_bytes(damaged)
            try:
                load_learner(saved)
            except InvalidInput as refusal:
                assert "damaged" in str(refusal)
            else:  # The last digit of a float may not matter.
                assert json.loads(damaged) == original


def test_a_newer_version_is_refused(saved):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"version": 4}))
    with pytest.raises(InvalidInput, match=r"version 4.*upgrade"):
        load_learner(saved)


def test_a_reformatted_file_opens(saved):
    reordered = json.loads(saved.read_text(), object_pairs_hook=lambda pairs: dict(pairs[::-1]))
    saved.write_text(json.dumps(reordered, indent=2), "utf-8-sig", newline="\r\n")
    assert go_on(load_learner(saved)) == go_on(midway("full"))


def test_a_failed_save_leaves_the_old_file_and_nothing_else(saved, monkeypatch):
    def disk_full(descriptor):
        raise OSError("no space left")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(OSError, match="no space"):
        save_learner(midway("bandit-known"), saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


def test_of_two_learners_from_one_file_only_one_goes_on(saved, tmp_path):
    (tmp_path / "link").symlink_to(saved)
    first, second = load_learner(saved), load_learner(tmp_path / "link")
    for _ in range(2):
        go_on(first, 1)
        save_learner(first, saved)
    go_on(second, 3)
    save_learner(second, tmp_path / "elsewhere.json")
    with pytest.raises(InvalidInput, match="has changed since this learner"):
        save_learner(second, saved)
    assert load_learner(saved).rounds == first.rounds


def test_a_learner_notices_a_change_to_the_file_that_it_wrote(saved):
    first = midway("full")
    save_learner(first, saved)
    second = load_learner(saved)
    go_on(second, 1)
    save_learner(second, saved)
    with pytest.raises(InvalidInput, match="has changed since this learner"):
        save_learner(first, saved)


RACER = """
import sys
from paybid.optimized import load_learner, save_learner
from paybid.spec import InvalidInput
print(flush=True)
sys.stdin.read()
saves = 0
while saves < 40:
    learner = load_learner(sys.argv[1])
    learner.rounds += 1
    try:
        save_learner(learner, sys.argv[1])
        saves += 1
    except InvalidInput:
        pass
"""


def test_processes_that_race_lose_no_round(saved):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    racers = [subprocess.Popen([sys.executable, "-c", RACER, saved], **pipes) for _ in range(3)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.close()
    assert [racer.wait(120) for racer in racers] == [0, 0, 0]
    assert load_learner(saved).rounds == 20 + 3 * 40


def test_the_file_is_synced_before_it_is_renamed_and_the_folder_after(saved, monkeypatch):
    learner, synced = load_learner(saved), []
    go_on(learner, 1)

    def note(descriptor):
        synced.append((stat.S_ISDIR(os.fstat(descriptor).st_mode), load_learner(saved).rounds))

    monkeypatch.setattr("os.fsync", note)
    save_learner(learner, saved)
    assert synced == [(False, 20), (True, 21)]


KILLED = """
import os, sys
from paybid.optimized import load_learner, save_learner
os.fsync = lambda descriptor: os._exit(9)
save_learner(load_learner(sys.argv[1]), sys.argv[1])
"""


def test_what_a_killed_save_left_goes_with_the_next_save(saved):
    assert subprocess.run([sys.executable, "-c", KILLED, saved]).returncode == 9
    save_learner(load_learner(saved), saved)
    assert list(saved.parent.iterdir()) == [saved]
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InvalidInput, match="folder that exists"):
        save_learner(midway("full"), tmp_path / "absent/bidder.json")


def test_the_reference_is_not_saved(tmp_path):
    with pytest.raises(InvalidInput, match=r"paybid\.optimized"):
        save_learner(reference.make_learner(MARKET, "full"), tmp_path / "bidder")


if __name__ == "__main__":
    print(json.dumps([go_on(load_learner(path)) for path in sys.argv[1:]]))
