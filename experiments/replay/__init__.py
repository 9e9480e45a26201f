"""Replay a table of real bids: from the user's units to the paper's model, and back.

`table`, `workbook` and `cells` read the file, and `auctions` groups its rows. `terms` translates
prices to ticks, `bidders` plays, and `report` holds the result, which `text` and `plot` present.
"""
