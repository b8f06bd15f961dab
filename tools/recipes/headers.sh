# The headers of HIP, of the runtime below it and of Level Zero, and bindings made from each ROCm release's.
from_debian_testing download libamdhip64-dev libhsa-runtime-dev libze-dev
cat "$prefix/versions"

cargo new --quiet --vcs none --lib "$prefix/wanted"
(cd "$prefix/wanted" && cargo add --quiet cubecl-hip-sys@=7.14.6085002 && cargo vendor --quiet "$prefix/crates")
