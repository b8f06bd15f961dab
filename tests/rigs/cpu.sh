# The CPU backend, which needs no stand-in.
export ZLUDA_BACKEND=cpu
