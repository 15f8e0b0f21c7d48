#!/usr/bin/env bash
# Runs the probes with the g++, java, python3 and rustc on the PATH, and reports any difference from
# the recordings. With --update it overwrites them.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
. ../compare.sh

toolchain="g++ $(g++ -dumpfullversion)"
g++ -std=c++17 vector.cpp -o "$work/probe" && "$work/probe" >"$work/output"
compare libstdc++.txt

toolchain=$(java --version | sed -n 1p)
java --add-opens java.base/java.util=ALL-UNNAMED Lists.java >"$work/output"
compare java.txt

toolchain=$(python3 --version)
python3 lists.py >"$work/output"
compare cpython.txt

toolchain=$(rustc --version)
rustc --edition 2021 vec.rs -o "$work/probe" && "$work/probe" >"$work/output"
compare rust.txt
exit $status
