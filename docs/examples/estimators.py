"""Exercise 6 of docs/course.md: estimate a bid's loss when you see only what you won.

There is one unit, so a bid is one number. Each function is called for one `bid` after one round.

    loss      the bid's loss in this round. You know it only if `played` is 1; else it is given as 0
    played    1 if this round made that bid, and otherwise 0
    policy    policy[value][bid] is the chance of a bid under a value; a bid that overbids is absent

All numbers are fractions. Return 0 for a bid that was not played.
"""


def known(loss, played, bid, policy, value_chances):
    """Eqs. (11) and (12): divide by the bid's chance over all values, given each value's chance."""
    chance = sum(each * policy[value].get(bid, 0) for value, each in value_chances.items())
    return loss / chance if played else 0


def printed(loss, played, bid, policy, value):
    """Eqs. (14) and (15): divide by the bid's chance under the value that this round drew."""
    return loss / policy[value][bid] if played else 0


def mended(loss, played, bid, policy, values_so_far):
    """The repair. `values_so_far` has every round's value, this round's last."""
    if not played:
        return 0
    allowed = sum(bid in policy[value] for value in values_so_far)
    return printed(loss, played, bid, policy, values_so_far[-1]) * len(values_so_far) / allowed
