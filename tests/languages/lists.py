"""The capacities of list, in the format of ../go/capacities.go."""

import struct
import sys


def capacity(items):
    return (sys.getsizeof(items) - sys.getsizeof([])) // struct.calcsize("P")


def appended(count):
    items = []
    for _ in range(count):
        items.append(0)
    return items


pushed, seen = [], {}
for _ in range(100000):
    pushed.append(0)
    seen[capacity(pushed)] = None
print("push b8:", *seen)

for length in (0, 1, 4, 5, 16, 17, 100, 108):
    results = []
    for added in range(1, 41):
        grown = appended(length)
        if added == 1:
            grown.append(0)
        else:
            grown.extend([0] * added)
        results.append(f"{added}={capacity(grown)}")
    print(f"grow b8 {length} {capacity(appended(length))}:", *results)
