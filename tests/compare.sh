# Shared by the record.sh scripts, which set $work and $toolchain and end with `exit $status`.

case "${1:-}" in
  "" | --update) ;;
  *) echo "usage: $0 [--update]" >&2 && exit 2 ;;
esac
update=${1:-}
status=0

# Compares $work/output with a recording, whose first line names the toolchain that made it.
compare() {
  if diff -u --label "recordings/$1" --label "$toolchain" <(tail -n +2 "recordings/$1") "$work/output"; then
    echo "$toolchain matches recordings/$1"
  elif [ -z "$update" ]; then
    echo "$toolchain DIFFERS from recordings/$1"
    status=1
  fi
  if [ -n "$update" ]; then
    { echo "# $toolchain" && cat "$work/output"; } >"recordings/$1"
  fi
}
