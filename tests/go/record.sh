#!/usr/bin/env bash
# Runs the probes with the `go` on the PATH and reports any difference from the recordings.
#
#   tests/go/record.sh              compare; exits 1 on a difference
#   tests/go/record.sh --update     also overwrite the recordings of this toolchain's era
#   GOARCH=386 tests/go/record.sh   the same for 32-bit targets
set -euo pipefail
cd "$(dirname "$0")"

command -v go >/dev/null || { echo "there is no \`go\` on the PATH" >&2 && exit 2; }

export CGO_ENABLED=0 GO111MODULE=off
version=$(go version | grep -oE 'go1\.[0-9]+[^ ]*' | head -n 1)
minor=$(sed -E 's/go1\.([0-9]+).*/\1/' <<<"$version")
era=go1_15
for first in 16 18 22; do
  if ((minor >= first)); then era=go1_$first; fi
done
case $(go env GOARCH) in
  386 | arm | mips | mipsle) bits=32 ;;
  *) bits=64 ;;
esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp ./*.go "$work"

. ../compare.sh
toolchain="$version $(go env GOOS)/$(go env GOARCH)"

# bN is N bytes and pN is N pointers.
{
  printf 'package main\n\nimport "unsafe"\n'
  for n in 0 1 2 3 4 5 7 8 12 16 24 32 33 100 1000 4097 32768 40000 100003; do
    sed "s/@NAME@/b$n/g; s/@TYPE@/[$n]byte/g" element.go.in
  done
  for n in 1 2 3 5 9 65 4095 4096 5000; do
    sed "s/@NAME@/p$n/; s/@TYPE@/[$n]*byte/" element.go.in
  done
} >"$work/elements.go"
go build -o "$work/capacities" "$work/capacities.go" "$work/elements.go"

"$work/capacities" >"$work/output"
compare "heap-$era-$bits.txt"

if ((minor >= 25)); then
  "$work/capacities" stack >"$work/output"
  compare "stack-$bits.txt"
fi

# Runs slices.go, with any other files given, on three element types.
programs() {
  local element seed=0
  for element in 'b1 [0]byte' 'b8 [7]byte' 'p3 [2]*byte'; do
    printf 'package main\n\ntype padding %s\n' "${element#* }" >"$work/padding.go"
    go run "$work/slices.go" "$work/padding.go" "$@" "${element% *}" $((++seed))
  done >"$work/output"
}

# Before 1.13 the panic messages had no numbers.
if ((minor >= 13 && bits == 64)); then
  programs
  compare "slices-$era.txt"
fi

if ((minor >= 26)); then
  "$work/capacities" late >"$work/output"
  compare "late-$bits.txt"

  {
    printf 'package main\n\nimport (\n"time"\n"unsafe"\n)\n\nfunc main() {\n'
    while read -r type; do printf 'show[%s]()\n' "$type"; done <types.txt
    echo '}'
  } >"$work/types.go"
  go run "$work/types.go" "$work/layouts.go" >"$work/output"
  compare "layouts-$bits.txt"

  go run "$work/ported.go" >"$work/output"
  compare "ported-$bits.txt"

  # Which slices get the buffer is the compiler's choice, and changes between releases.
  go run "$work/returned.go" >"$work/output"
  compare "returned-go1_$((minor < 27 ? 26 : 27)).txt"
fi

if ((minor >= 26 && bits == 64)); then
  programs "$work/library.go"
  compare library.txt
  go run "$work/buffers.go" >"$work/output"
  compare buffers.txt
  go run "$work/floats.go" >"$work/output"
  compare floats.txt
fi
exit $status
