"""One file for each client; see `harness/client.py`."""
