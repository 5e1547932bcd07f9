"""Turns what earlier versions stored into today's data, in memory. A stored file is never rewritten.

Every layer that reads a file calls on this one, so it imports none of them.
"""
