"""How a check is declared, run by pytest or `paybid verify`, and turned into a verdict."""
