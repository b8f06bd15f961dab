"""Runs real programs and their own test suites on our driver. A file in `catalog` describes each with these."""

from .client import JOBS, Client, Program, Suite, install, pytest_suite, unittest_suite

__all__ = ["JOBS", "Client", "Program", "Suite", "install", "pytest_suite", "unittest_suite"]
