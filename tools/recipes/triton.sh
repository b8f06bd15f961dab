# Triton, which brings its own ptxas. It needs gcc and Python's headers.
python_with triton==3.9.0 cuda-{bindings==13.5.1,pathfinder==1.10.2} numpy==2.4.6 pytest==9.2.0
