// Prints what buffers and string conversions give, on the heap:
//
//	buffer N...: CAP...           a bytes.Buffer after each write of N bytes
//	builder N...: CAP...          a strings.Builder after each write, or Grow(-N) if N is negative
//	text HEX: CAP CAP RUNE...     cap([]byte(s)), cap([]rune(s)) and the runes
//	runes RUNE...: HEX            string(runes)
//	panic NAME: MESSAGE
package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand"
	"slices"
	"strings"
)

var (
	buffer  *bytes.Buffer
	builder *strings.Builder
	octets  []byte
	runes   []rune
)

func list(values any) string {
	return strings.Trim(fmt.Sprint(values), "[]")
}

func printPanic(name string, f func()) {
	defer func() { fmt.Printf("panic %s: %v\n", name, recover()) }()
	f()
}

func main() {
	random := rand.New(rand.NewSource(1))
	writes := [][]int{{1, 63, 1}, {64, 1}, {65, 1}, {4096, 1}, {0, 1}}
	for len(writes) < 40 {
		sizes := make([]int, 10)
		for i := range sizes {
			sizes[i] = random.Intn(4 << random.Intn(15))
		}
		writes = append(writes, sizes)
	}
	for _, sizes := range writes {
		buffer, builder = new(bytes.Buffer), new(strings.Builder)
		var buffered, steps, built []int
		for _, size := range sizes {
			buffer.Write(make([]byte, size))
			if size%3 == 0 {
				builder.Grow(size)
				size = -size
			} else {
				builder.Write(make([]byte, size))
			}
			buffered, steps, built = append(buffered, buffer.Cap()), append(steps, size), append(built, builder.Cap())
		}
		fmt.Printf("buffer %s: %s\nbuilder %s: %s\n", list(sizes), list(buffered), list(steps), list(built))
	}

	pieces := []string{"a", "é", "€", "😀", "\xff", "\xc3", "\xe2\x82", "\xf0\x9f\x98", "\xed\xa0\x80", "\xc0\x80", "\xf4\x90\x80\x80", "\x80"}
	for count := 0; count < 45; count++ {
		text := ""
		for i := 0; i < count; i++ {
			text += pieces[random.Intn(len(pieces))]
		}
		octets, runes = []byte(text), []rune(text)
		fmt.Println(strings.TrimSpace(fmt.Sprintf("text %x: %d %d %s", text, cap(octets), cap(runes), list(runes))))
	}
	runes = []rune{0, 'a', -1, 0xd7ff, 0xd800, 0xdfff, 0xe000, 0xfffd, 0x10ffff, 0x110000, math.MinInt32}
	fmt.Printf("runes %s: %x\n", list(runes), string(runes))

	octets = []byte{1, 2, 3}
	nothing := make([]struct{}, math.MaxInt)
	printPanic("array", func() { _ = [4]byte(octets) })
	printPanic("repeat", func() { octets = slices.Repeat(octets, math.MaxInt) })
	printPanic("repeat-bytes", func() { runes = slices.Repeat(runes[:1], math.MaxInt) })
	printPanic("concat", func() { nothing = slices.Concat(nothing, nothing) })
}
