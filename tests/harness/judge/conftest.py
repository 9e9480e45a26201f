import shlex
import signal

import pytest

from tests.command import exit_status

BIDDER = '''
from types import SimpleNamespace
from paybid import reference
from paybid.harness.judge.wire.serving import Adapter
from paybid.spec import Market

HELLO = {"max_demand": 2, "max_ticks": 2}
count_strategies = reference.count_strategies
print("this is not a reply")

def clear(market, values, bid, competing):
    """Wins all ties."""
    market = Market(market.demand, market.supply, market.tick, market.alpha)
    return reference.clear(market, values, bid, competing)

handle = Adapter(SimpleNamespace(clear=reference.clear, HELLO=HELLO))
'''


@pytest.fixture
def paybid(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder with a bidder; gives its exit status and all that it printed."""
    (tmp_path / "bidder.py").write_text(BIDDER)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(line):
        return exit_status(*shlex.split(line)), "".join(capsys.readouterr())

    return run
