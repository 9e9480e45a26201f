"""Replay a table of real bids: from the user's units to the paper's model, and back.

`table`, `workbook` and `cells` read the files, and `auctions` groups their rows. `terms` and
`history` turn prices into steps, and `model` turns steps into a learner's ticks. `report` gathers
`bidders`, `own_bids`, `best_bid` and `advice`, and `text` and `plot` present it. `running` has the
one call that does it all.
"""
