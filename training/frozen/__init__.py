"""The searches inside the shipped models and the `search` bots.

Those agents are yardsticks, so nothing here may change a result: a better search is new code, for a
new version of an agent. The tests of each release hold their play.
"""
