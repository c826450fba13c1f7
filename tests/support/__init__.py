"""Helpers that the tests share."""

import os
from importlib import import_module

import pytest


def needs(module):
    """Import an optional package. Without it the test is skipped, except in `.ci/run`, which has them all."""
    return import_module(module) if os.environ.get("GHIRBAL_TEST_EVERYTHING") else pytest.importorskip(module)
