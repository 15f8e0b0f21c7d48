#!/usr/bin/env bash
# Uses the feature `check` as docs/fuzzing.md does, from a new crate outside the checkout.
# It needs cargo-fuzz. On stable Rust, run it with RUSTC_BOOTSTRAP=1.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
files=$root/tests/outside/fuzz
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
log=$scratch/log

# Runs a command that must fail, and must say this.
fails_with() {
  if "${@:2}" >"$log" 2>&1 || ! grep -qF -- "$1" "$log"; then
    cat "$log"
    echo "error: '${*:2}' did not fail with '$1'" >&2
    return 1
  fi
}

cargo new --quiet --lib --vcs none "$scratch/mine"
cd "$scratch/mine"
cargo add --quiet govec --path "$root" --features check,append-heap
cargo add --quiet --dev proptest --no-default-features --features std
mkdir examples tests
cp "$files/lib.rs" src
cp "$root/examples/check_policy.rs" "$files/print.rs" examples

echo "--- a policy alone, and under proptest"
cargo run --quiet --example check_policy | tee "$log"
grep -q '^Thrifty: .*quadratic' "$log"
cargo test --quiet --lib
cargo test --quiet --lib --config profile.test.package.mine.overflow-checks=false

echo "--- under cargo-fuzz"
cargo fuzz init --target sound
cargo fuzz add capped
cargo fuzz add growths
cargo fuzz add heap
cargo fuzz add flawed
cargo add --quiet govec --path "$root" --features check --manifest-path fuzz/Cargo.toml
cargo new --quiet --lib --vcs none ../pool
cp "$root/tests/check/at_scale.rs" ../pool/src/lib.rs
cargo add --quiet govec --path "$root" --manifest-path ../pool/Cargo.toml
cargo add --quiet bumpalo --manifest-path ../pool/Cargo.toml
cargo add --quiet pool --path ../pool --manifest-path fuzz/Cargo.toml
cp "$files"/{sound,capped,growths,heap,flawed}.rs fuzz/fuzz_targets
cargo fuzz run sound -- -max_total_time=5 -verbosity=0 -print_funcs=0 -print_final_stats=1
fails_with 'makes appending quadratic' cargo fuzz run growths -- -max_total_time=60 -seed=1
fails_with 'the policy answers too little' cargo fuzz run capped -- -max_total_time=60 -seed=1

echo "--- its failure, pasted into a test"
cause=$(grep -m1 '^in step' "$log")
{
  echo 'use mine::Capped;'
  sed -n '/^#\[test\]$/,/^}$/ { p; /^}$/q }' "$log"
} | tee tests/pasted.rs
fails_with "$cause" cargo test --test pasted
cargo run --quiet --example print >tests/printed.rs
cargo test --quiet --test printed

echo "--- allocators whose flaws need many blocks, or large ones"
for flaw in 0 1 2 3; do
  FLAW=$flaw fails_with 'after step' cargo fuzz run flawed -- -max_total_time=60 -seed=1
done

echo "--- AppendHeap under AddressSanitizer"
cargo fuzz build heap
heap=${CARGO_TARGET_DIR:-fuzz/target}/$(rustc --print host-tuple)/release/heap
on_heap() {
  echo "$*" >"$scratch/case"
  "$heap" "$scratch/case"
}
on_heap static-strings 1000
# A real leak shows that the leak detector can see such strings.
fails_with 'detected memory leaks' on_heap leaked-strings 1000
# These would be a small block, the largest such, a mapping, and one on huge pages.
for count in 1 256 1000 2000000; do
  fails_with heap-use-after-free on_heap read-after-drop "$count"
  fails_with heap-use-after-free on_heap read-after-growth "$count"
  fails_with heap-buffer-overflow on_heap read-past-the-end "$count"
done
echo "--- all passed"
