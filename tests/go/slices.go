// Runs seeded random programs over four aliasing slices. record.sh supplies the type padding, which
// sets the element's size and whether it holds pointers.
//
// Each line is a step, then after "|" the state of every variable that it changed, or its panic:
//
//	make D LEN CAP | nil D | assign D S | slice D S LOW HIGH | slice3 D S LOW HIGH MAX
//	append D S COUNT FIRST | extend D S T | set S INDEX VALUE | copy D S COUNT
//
// A bound of "_" is omitted. A state is VARIABLE=nil or VARIABLE=LEN/CAP/CONTENTS, where CONTENTS is
// s[:cap(s)] in hex, or "#" and its FNV-1a hash when that would be more than 12 elements.
package main

import (
	"fmt"
	"hash/fnv"
	"math/rand"
	"os"
	"strconv"
)

type element struct {
	pad   padding
	value uint8
}

// Globals, so that no slice gets a stack buffer.
var (
	variables [4][]element
	random    *rand.Rand
	// library.go sets this, to run a step of its own.
	libraryStep func(d, from, other int)
)

func state(s []element) string {
	if s == nil {
		return "nil"
	}
	var values []byte
	for _, e := range s[:cap(s)] {
		values = append(values, e.value)
	}
	if len(values) <= 12 {
		return fmt.Sprintf("%d/%d/%x", len(s), cap(s), values)
	}
	hash := fnv.New32a()
	hash.Write(values)
	return fmt.Sprintf("%d/%d/#%08x", len(s), cap(s), hash.Sum32())
}

// upTo is mostly in 0..limit, and now and then just past it.
func upTo(limit int) int {
	if random.Intn(12) == 0 {
		return limit + 1
	}
	return random.Intn(limit + 1)
}

func reslice(d, from int) {
	s := variables[from]
	max := upTo(cap(s))
	high := upTo(max)
	low := upTo(high) >> uint(random.Intn(4))
	switch random.Intn(6) {
	case 0:
		fmt.Print("slice ", d, from, low, " _")
		variables[d] = s[low:]
	case 1:
		fmt.Print("slice ", d, from, " _ ", max)
		variables[d] = s[:max]
	case 2, 3:
		fmt.Print("slice ", d, from, low, high)
		variables[d] = s[low:high]
	default:
		fmt.Print("slice3 ", d, from, low, high, max)
		variables[d] = s[low:high:max]
	}
}

func step(scale int) {
	defer func() {
		if message := recover(); message != nil {
			fmt.Print(" | ", message)
		}
	}()
	d, from, other := random.Intn(4), random.Intn(4), random.Intn(4)
	s := variables[from]
	switch choice := random.Intn(40); {
	case choice < 4 || len(s) > 4*scale:
		capacity := random.Intn(scale + 1)
		length := upTo(capacity)
		fmt.Print("make ", d, length, capacity)
		variables[d] = make([]element, length, capacity)
	case libraryStep != nil && random.Intn(2) == 0:
		libraryStep(d, from, other)
	case choice < 5:
		fmt.Print("nil ", d)
		variables[d] = nil
	case choice < 8:
		fmt.Print("assign ", d, from)
		variables[d] = s
	case choice < 18:
		reslice(d, from)
	case choice < 27:
		// Half of the appends land on or next to the capacity.
		items := make([]element, random.Intn(3)+random.Intn(2)*(cap(s)-len(s)))
		first := random.Intn(256)
		for i := range items {
			items[i].value = uint8(first + i)
		}
		fmt.Print("append ", d, from, len(items), first)
		variables[d] = append(s, items...)
	case choice < 31:
		fmt.Print("extend ", d, from, other)
		variables[d] = append(s, variables[other]...)
	case choice < 36:
		index, value := random.Intn(len(s)+1), uint8(random.Intn(256))
		fmt.Print("set ", from, index, value)
		s[index].value = value
	default:
		fmt.Print("copy ", d, from, copy(variables[d], s))
	}
}

func main() {
	seed, _ := strconv.Atoi(os.Args[2])
	random = rand.New(rand.NewSource(int64(seed)))
	// The larger scales reach the thresholds at which the eras differ.
	for _, scale := range []int{4, 8, 80, 600, 2400} {
		fmt.Println("program", os.Args[1])
		variables = [4][]element{}
		states := [4]string{"nil", "nil", "nil", "nil"}
		for i := 0; i < 80; i++ {
			step(scale)
			for v, s := range variables {
				if now := state(s); now != states[v] {
					fmt.Printf(" | %d=%s", v, now)
					states[v] = now
				}
			}
			fmt.Println()
		}
	}
}
