// What a port to GoSlice must reproduce. Each line is one of
//
//	type NAME: SIZE ALIGN CAP...    each capacity on the way to 600 single appends, on the heap
//	constant NAME: CAP              the conversion of a constant string
//	print NAME: TEXT                %v
//	float32 BITS: TEXT              %v, with the bits in hexadecimal; also float64
package main

import (
	"errors"
	"fmt"
	"math"
	"time"
	"unsafe"
)

var sink any

type user struct {
	id   int64
	name string
}

type padded struct {
	a byte
	b int64
	c byte
}

type tree struct {
	weight   float32
	children []tree
}

type pair[K, V any] struct {
	key   K
	value V
}

type weekday int

func (day weekday) String() string { return [...]string{"Sunday", "Monday"}[day] }

func grow[T any](name string) {
	var s []T
	var zero T
	fmt.Printf("type %s: %d %d", name, unsafe.Sizeof(zero), unsafe.Alignof(zero))
	for len(s) < 600 {
		before := cap(s)
		// A spread never uses the stack buffer.
		s = append(s, []T{zero}...)
		if cap(s) != before {
			fmt.Print(" ", cap(s))
		}
	}
	fmt.Println()
}

func constant[T any](name string, s []T) {
	sink = s
	fmt.Printf("constant %s: %d\n", name, cap(s))
}

func show(name string, value any) { fmt.Printf("print %s: %v\n", name, value) }

func floats(values ...float64) {
	for _, value := range values {
		fmt.Printf("float64 %x: %v\n", math.Float64bits(value), value)
		fmt.Printf("float32 %x: %v\n", math.Float32bits(float32(value)), float32(value))
	}
}

func main() {
	grow[byte]("byte")
	grow[int16]("int16")
	grow[rune]("rune")
	grow[int]("int")
	grow[int64]("int64")
	grow[complex64]("complex64")
	grow[time.Duration]("time.Duration")
	grow[time.Time]("time.Time")
	grow[*int]("*int")
	grow[func(string) int]("func")
	grow[map[string]int]("map")
	grow[chan int]("chan")
	grow[string]("string")
	grow[any]("any")
	grow[[]int64]("[]int64")
	grow[[3]string]("[3]string")
	grow[[5]byte]("[5]byte")
	grow[user]("user")
	grow[padded]("padded")
	grow[tree]("tree")
	grow[weekday]("weekday")
	grow[pair[byte, user]]("pair[byte, user]")
	grow[pair[int64, struct{}]]("pair[int64, struct{}]")
	grow[pair[[0]*int, int64]]("pair[[0]*int, int64]")

	constant("bytes", []byte("hello"))
	constant("runes", []rune("héllo"))

	show("nil", []int(nil))
	show("ints", []int{-1, 0, 1})
	show("bytes", []byte("hi"))
	show("runes", []rune("hé"))
	show("bools", []bool{true, false})
	show("strings", []string{"a b", "", "c"})
	show("slices", [][]float64{{1, 2.5}, nil, {1e21}})
	show("arrays", [][2]int{{1, 2}, {3, 4}})
	show("empty structs", []struct{}{{}, {}})
	show("users", []user{{7, "Ada"}, {}})
	show("trees", []tree{{0.1, []tree{{1e-5, nil}}}})
	show("pairs", []pair[byte, user]{{1, user{2, "x"}}})
	show("weekdays", []weekday{1, 0})
	show("errors", []error{errors.New("failed"), nil})
	show("maps", []map[int]string{{10: "a", 9: "b", -1: "c"}, nil})
	show("sets", []map[string]struct{}{{"b": {}, "a": {}}})

	floats(0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.Float64frombits(0x7ff8<<48))
	floats(1, -1.5, 0.1, 1.0/3, 100000, 999999, 999999.5, 1e6, 1234567, 1e21, 1e-4, 9.9e-5, -1.25e-7)
	floats(math.MaxFloat32, math.MaxFloat64, math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64)
	// Each of these lies halfway between two shortest forms, at one width or the other.
	floats(0x1p-25, 0x1p-44, 2097152.25, 131072.125, 1125899906842624.25, 1125899906842624.75)
}
