"""Talking to a program: the protocol's messages, the process, and what can go wrong."""
