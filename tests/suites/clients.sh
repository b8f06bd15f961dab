# A few tests of each real program.
step tests/clients/run.py --quick --show failed
