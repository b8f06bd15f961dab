# The launcher, the tracer and the packages. packages/test-clean also installs those in a fresh system.
step python3 -m unittest discover --start-directory zluda_cli/tests
step python3 packages/test_packages.py
