"""Our own implementation with its offer narrowed or its replies bent, for testing the judge."""

from paybid import optimized
from paybid.harness.judge.cases.checks import select
from paybid.harness.judge.verdicts import judge
from paybid.harness.judge.wire.programs import InProcess
from paybid.harness.judge.wire.protocol import Offer
from paybid.harness.judge.wire.serving import Adapter
from paybid.harness.judge.wire.session import Session
from paybid.spec import PROTOCOL_ALGORITHMS

OPS = ("clear", "count", "best", "start", "probabilities", "sample", "observe")
EVERYTHING = Offer(1, "", OPS, PROTOCOL_ALGORITHMS, True, 32, 40, "lexicographic")
SAMPLES_ALONE = {"ops": ["start", "sample", "observe"]}


def variant(implementation=optimized, hello=None, before=None, after=None):
    """A factory of handlers. `before` may edit each request, and `after` each reply."""

    def factory():
        adapter = Adapter(implementation)

        def handle(request):
            if before:
                before(request)
            reply = adapter(request)
            if request["op"] == "hello":
                return reply | {"cover": "lexicographic"} | (hello or {})
            if after:
                after(request, reply)
            return reply

        return handle

    return factory


def results(factory, *names, **options):
    with Session(InProcess(factory), timeout=300) as session:
        return judge(
            session, select(names), **{"explain": False, "depth": "quick"} | options
        ).results
