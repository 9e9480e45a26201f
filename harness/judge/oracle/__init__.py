"""The right reply to each request, and whether a program's reply is close enough to it."""
