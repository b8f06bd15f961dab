# A few tests of each real program.
step python3 tests/clients/test_harness.py
step tests/clients/run.py --quick --show failed
