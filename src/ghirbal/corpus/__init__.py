"""Whole-corpus stages: what a row's decision needs to know of all the other rows."""
