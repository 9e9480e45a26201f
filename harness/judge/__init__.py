"""The judge of other implementations.

`verdicts` takes conversations from `cases`, has the `oracle` put them to a program over the `wire`,
and hands failures to `diagnosis`. The outcome is the plain data of `results`.
"""
