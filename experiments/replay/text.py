"""A replay's result for a terminal."""

from paybid.experiments.replay.report import Replay
from paybid.experiments.text_tables import table_lines
from paybid.spec.display import counted


def as_text(replay: Replay) -> str:
    summary, terms = replay.summary, replay.terms
    first, last = replay.auctions[0].name, replay.auctions[-1].name
    flow = "revenue" if terms.sells else "spend"
    rows = [["bidder", "lots won", flow, "utility", "share of best"]]
    for row in summary["bidders"]:
        share = "-" if row["share_of_best"] is None else f"{row['share_of_best']:.1%}"
        money = [f"{row[key]:,.2f}" for key in (flow, "utility")]
        rows.append([row["name"], f"{row['lots_won']:,.1f}", *money, share])
    advice = summary["next_bid"]
    lots = [["lot", "next bid", "chance of winning", "expected profit"]]
    each = zip(advice["bid"], advice["chance_of_winning"], advice["expected_profit"], strict=True)
    for lot, (price, chance, profit) in enumerate(each, start=1):
        lots.append([str(lot), f"{price:.15g}", f"{chance:.0%}", f"{profit:,.2f}"])
    best, awards = summary["best_fixed_bid"], summary["unexplained_awards"]
    lines = [
        f"{summary['auctions']:,} auctions and {summary['rival_bids']:,} rival bids, "
        f"from {first!r} to {last!r} by {replay.ordering}.",
        f"Lots of {terms.lot:f}: up to {replay.history.lots} an auction. "
        f"Learners are averaged over {counted(len(replay.seeds), 'seed')}. "
        "Money is price times quantity.",
        "",
        *table_lines(rows[1:], rows[0], numbers=True),
        "",
        f"Best fixed bid in hindsight: {_bid(best['bid'])}utility {best['utility']:,.2f}.",
        f"Next bid: {_bid(advice['bid'])}advised by {advice['bidder']}.",
        "",
        *table_lines(lots[1:], lots[0], numbers=True),
        "",
    ]
    if awards:
        lines.append(
            f"Awards that price order does not explain: {awards['bids']:,}, "
            f"in {awards['auctions']:,} of {summary['auctions']:,} auctions."
        )
    return "\n".join(lines + summary["notes"])


def _bid(prices: list[float] | None) -> str:
    return ", ".join(f"{price:.15g}" for price in prices) + "; " if prices else ""
