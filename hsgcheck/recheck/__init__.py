"""The certificate checker: the papers' definitions in plain fractions, by brute force.

This is the one deliberate second statement of the mathematics. It uses the standard library
alone and nothing else of hsgcheck, so that it can be audited, or copied out, by itself.
"""
