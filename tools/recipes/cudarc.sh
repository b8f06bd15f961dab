# The Rust crate cudarc, whose own tests become the program `tests`.
cargo new --quiet --vcs none --lib "$prefix/wanted"
(cd "$prefix/wanted" && cargo add --quiet --no-default-features cudarc@=0.19.10 && cargo vendor --quiet "$prefix/crates" >/dev/null)
(cd "$prefix/crates/cudarc" && cargo test --quiet --locked --lib --no-run --target-dir "$prefix/target" \
    --no-default-features --features std,driver,nvrtc,dynamic-loading,cuda-13000)
find "$prefix/target/debug/deps" -name 'cudarc-*' -executable -exec mv {} "$prefix/tests" ';'
rm -r "$prefix"/{wanted,crates,target}
