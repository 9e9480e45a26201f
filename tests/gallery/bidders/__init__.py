"""Bidders that pick their own bids, as `paybid check --bidder` takes them."""

from tests.gallery.bidders import faulty, right


def _bidders_in(module):
    return {
        name: member
        for name, member in vars(module).items()
        if hasattr(member, "feedback") and member.__module__ == module.__name__ and name[0] != "_"
    }


RIGHT, FAULTY = _bidders_in(right), _bidders_in(faulty)
