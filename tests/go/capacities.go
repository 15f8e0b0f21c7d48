// Prints the capacities that this toolchain's append gives. record.sh runs it together with one copy
// of element.go.in for each element type. It keeps to what Go 1.8 compiles.
//
//	push ELEMENT: CAP...             each capacity on the way when appending one at a time to nil
//	grow ELEMENT LEN CAP: N=CAP...   CAP results from appending any count after the previous N, up to N
//	local ELEMENT CAP BY: CAP...     as push, for a slice that never escapes (with the argument "stack"),
//	                                 or that its function returns (with "late")
package main

import (
	"fmt"
	"os"
)

type kind struct {
	name string
	size int
	// grow appends n elements at once to a heap slice, and returns the new capacity.
	grow func(length, capacity, n int) int
	// local has the capacity after each append for: nil by 1, nil by 3, make(0, 1) by 3.
	local [3]func() [40]int
	// late has the same for a slice that is returned: nil by 1, nil by 3.
	late [2]func() [40]int
}

var kinds []kind

// A slice stored here escapes, so that it grows by the heap rules.
var sink interface{}

func printPushes(k kind) {
	fmt.Printf("push %s:", k.name)
	for capacity := 0; capacity*k.size < 1<<20 && (k.size > 0 || capacity < 9); {
		capacity = k.grow(capacity, capacity, 1)
		fmt.Print(" ", capacity)
	}
	fmt.Println()
}

func printGrowths(k kind, length, capacity, most int) {
	fmt.Printf("grow %s %d %d:", k.name, length, capacity)
	result := k.grow(length, capacity, 1)
	for n := 2; n <= most; n++ {
		if next := k.grow(length, capacity, n); next != result {
			fmt.Printf(" %d=%d", n-1, result)
			result = next
		}
	}
	fmt.Printf(" %d=%d\n", most, result)
}

func printHeap(k kind) {
	printPushes(k)
	if k.size == 0 {
		printGrowths(k, 3, 5, 9)
		return
	}
	// From nil through every size class and the first pages.
	printGrowths(k, 0, 0, 50000/k.size+3)
	starts := [][2]int{{1, 1}, {2, 2}, {4, 4}, {3, 10}}
	if k.size <= 100 {
		starts = append(starts, [][2]int{
			{16, 16}, {33, 33}, {64, 64}, {255, 255}, {255, 256}, {256, 256}, {0, 257}, {289, 289},
		}...)
	}
	if k.size <= 24 {
		starts = append(starts, [][2]int{
			{512, 512}, {1023, 1023}, {1023, 1024}, {1024, 1024}, {1023, 1500}, {1024, 1500}, {1967, 1967},
		}...)
	}
	for _, start := range starts {
		// To a little past twice the capacity, where the formula changes branch.
		printGrowths(k, start[0], start[1], 2*start[1]-start[0]+3)
	}
}

func printLocals(k kind, loops []func() [40]int) {
	if k.size == 0 || k.size > 40 {
		return
	}
	for i, form := range []string{"0 1", "0 3", "1 3"}[:len(loops)] {
		fmt.Printf("local %s %s:", k.name, form)
		previous := -1
		for _, capacity := range loops[i]() {
			if capacity != previous {
				fmt.Print(" ", capacity)
			}
			previous = capacity
		}
		fmt.Println()
	}
}

func main() {
	for _, k := range kinds {
		if len(os.Args) > 1 && os.Args[1] == "stack" {
			printLocals(k, k.local[:])
		} else if len(os.Args) > 1 && os.Args[1] == "late" {
			printLocals(k, k.late[:])
		} else {
			printHeap(k)
		}
	}
}
