# CuPy with NVRTC and cuRAND, and Dask to run it in several processes.
python_with cupy-cuda13x==14.3.0 numpy==2.4.6 cuda-{bindings==13.5.1,core==1.3.1,pathfinder==1.10.2} \
    'cuda-toolkit[cudart,nvrtc,cccl,curand]==13.5.1' {dask,distributed}==2026.11.0 \
    scipy==1.17.1 pytest==9.2.0 hypothesis==6.54.6 mpmath==1.4.1

# Its tests are in the source package. Pip unpacks that, then fails to configure it for want of a whole toolkit.
mkdir "$prefix/download" "$prefix/source"
TMPDIR=$prefix/download python3 -m pip download --no-deps --no-binary cupy --no-build-isolation --no-clean \
    --dest "$prefix/download" cupy==14.3.0 >"$prefix/download.log" 2>&1 || true
mv "$prefix"/download/pip-download-*/cupy*/{tests,pyproject.toml} "$prefix/source" || { cat "$prefix/download.log" && false; }
rm -r "$prefix/download" "$prefix/download.log"
