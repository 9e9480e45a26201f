"""The lessons, in reading order."""

from collections.abc import Callable
from dataclasses import dataclass

from paybid.harness.lessons import auction, budget, estimators, graph, hedge, linear_regret, regret
from paybid.harness.lessons.blocks import Block, Blocks, Finding, Heading
from paybid.harness.lessons.instance import TUNED, Choices, Instance, read

Part = Callable[[Instance], Blocks]


@dataclass(frozen=True)
class Lesson:
    id: str
    question: str
    own: Choices
    worked: Part
    """Must be right on any instance that `read` accepts, or refuse it."""
    hypotheses: Part
    """What breaks without each. It is given the lesson's own instance alone."""
    also: str = ""
    """The ids of other statements that the lesson works through."""
    lists_strategies: bool = True

    @property
    def statements(self) -> list[str]:
        return [self.id, *self.also.split()]

    def blocks(self, typed: Choices | None = None) -> list[Block]:
        return list(self.as_worked(typed))

    def as_worked(self, typed: Choices | None = None) -> Blocks:
        """Each block as soon as it is known. An instance is refused before the first."""
        case = read(self.own, typed)
        if self.lists_strategies:
            case.check_short()
        try:
            worked = self.worked(case)
            opening = next(worked)
            yield Heading(f"{self.question} (the lesson on {self.id})")
            yield from (case.summary, opening)
            yield from worked
            if not (typed and any(typed)):
                yield from self.hypotheses(case)
        except ArithmeticError as error:  # As a formula that a student has changed may cause.
            yield Finding("The lesson can be worked out.", False, f"It met {error!r}.")


FIGURE_1 = Choices.of(values="0.5,0.05", tick="0.2", alpha="1", rivals="0.2,0.2 0.4,0 0.6,0.2")
HEDGED = FIGURE_1._replace(eta=["2"])  # Large enough that three rounds tell the strategies apart.
TWO_CONTEXTS = Choices.of(values="1 0", tick="0.5", alpha="1", rivals="0.5")
BUDGETED = Choices.of(values="1", tick="0.25", alpha="0", rivals="0.25 0.75", rho="0.25")

LESSONS = [
    Lesson(
        "example-1",
        "Who wins, and what do they pay?",
        Choices.of(
            values="1,0.9,0.7,0.6,0.4",
            tick="0.1",
            alpha="1",
            rivals="1,0.8,0.4,0.3,0.2",
            bid="0.9,0.9,0.7,0.6,0.5",
        ),
        auction.one_auction,
        auction.without_winning_ties,
        also="eq-1",
        lists_strategies=False,
    ),
    Lesson(
        "definition-1",
        "Which bids are safe?",
        FIGURE_1._replace(rivals=()),
        auction.no_overbidding,
        auction.without_the_running_totals,
        also="assumption-1 assumption-1-converse appendix-b.1 appendix-b.2 appendix-b.2-any-alpha",
    ),
    Lesson(
        "eq-3",
        "Why is utility a sum over the units?",
        FIGURE_1._replace(rivals=["0.2,0"]),
        auction.unit_by_unit,
        auction.without_order_or_tie_rule,
    ),
    Lesson(
        "figure-1",
        "Why are the strategies the paths of a small graph?",
        FIGURE_1._replace(alpha=(), rivals=()),
        graph.paths_are_strategies,
        graph.without_the_total,
        also="eq-4 eq-5 eq-19",
    ),
    Lesson(
        "theorem-3.1",
        "Why is the best bid a shortest path?",
        FIGURE_1,
        graph.shortest_path,
        graph.without_looking_ahead,
        also="eq-2 eq-6 eq-10 eq-26",
    ),
    Lesson(
        "lemma-c.1",
        "Why is weight pushing Hedge?",
        HEDGED,
        hedge.weight_pushing,
        hedge.without_pushing,
        also="algorithm-1 claim-1 claim-2 eq-8 eq-9 eq-20 eq-21 eq-22",
    ),
    Lesson(
        "theorem-d.1",
        "How does one table serve every context?",
        HEDGED._replace(values=["0.5,0.05", "0.3,0.3"]),
        hedge.shared_coefficients,
        hedge.without_own_dag,
        also="algorithm-5 claim-6 eq-18 eq-45 eq-46 eq-47 eq-48 eq-50",
    ),
    Lesson(
        "theorem-3.2-constants",
        "How much does learning cost?",
        FIGURE_1._replace(eta=[TUNED]),
        regret.hedge_regret,
        regret.without_hedging,
        also="theorem-3.2 eq-25-constants",
    ),
    Lesson(
        "theorem-3.5-any-grid",
        "Could it cost less?",
        Choices.of(tick="0.5", alpha="1"),
        regret.lower_bound,
        regret.without_a_fine_tilt,
        also="theorem-3.5 theorem-3.5-on-grid",
    ),
    Lesson(
        "cross-learning",
        "What can you learn from your winnings alone?",
        Choices.of(
            values="0.8,0.6 1,0.9 0.6,0.4", tick="0.2", alpha="1", rivals="0.8,0.4", bid="0.6,0.4"
        ),
        estimators.cross_learning,
        estimators.without_the_same_bid,
        lists_strategies=False,
    ),
    Lesson(
        "lemma-c.2",
        "Why is one estimate right on average?",
        TWO_CONTEXTS,
        estimators.known_contexts,
        estimators.without_the_true_chances,
        also="eq-11 eq-12 theorem-3.3 theorem-3.3-constants",
    ),
    Lesson(
        "lemma-c.3",
        "Why is the other estimate biased?",
        TWO_CONTEXTS,
        estimators.unknown_contexts,
        estimators.with_shared_edges,
        also="lemma-c.3-corrected eq-13 eq-14 eq-15",
    ),
    Lesson(
        "theorem-3.4",
        "What does the bias cost?",
        TWO_CONTEXTS,
        linear_regret.wrong_leader,
        linear_regret.with_shared_edges,
        also="theorem-3.4-shared-edges theorem-d.2",
    ),
    Lesson(
        "repair-1",
        "How is the bias mended?",
        TWO_CONTEXTS,
        estimators.repair,
        estimators.without_independent_contexts,
    ),
    Lesson(
        "algorithm-2",
        "Why does the budget hold?",
        BUDGETED._replace(rho=["0.4"]),
        budget.stop_and_pace,
        budget.without_the_margin,
        also="eq-16 eq-17 proposition-c.1 proposition-c.1-decreasing",
    ),
    Lesson(
        "theorem-4.1-constants",
        "What can a bidder with a budget be promised?",
        BUDGETED,
        budget.share_of_the_optimum,
        budget.without_pacing,
        also="theorem-4.1 opt claim-4",
    ),
]


def lesson_on(statement: str) -> Lesson | None:
    return next((lesson for lesson in LESSONS if statement in lesson.statements), None)
