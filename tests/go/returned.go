// Prints the capacity that a caller sees after a function has built a slice of 8-byte elements in
// one of many ways. Each line is
//
//	WAY: LEN CAP
package main

import "fmt"

type element struct{ field int64 }

var (
	x    element
	sink []element
	// The compiler cannot know these.
	one, three = 1, 3
	never      bool
	total      int64
)

//go:noinline
func read(field *int64) { total += *field }

//go:noinline
func fromNil() []element {
	var s []element
	for i := 0; i < three; i++ {
		s = append(s, x)
	}
	return s
}

//go:noinline
func fromNilWithoutLoop() []element {
	var s []element
	s = append(s, x)
	s = append(s, x)
	s = append(s, x)
	return s
}

//go:noinline
func fromEmptyLiteral() []element {
	s := []element{}
	for i := 0; i < three; i++ {
		s = append(s, x)
	}
	return s
}

//go:noinline
func fromMake() []element {
	s := make([]element, 0)
	for i := 0; i < three; i++ {
		s = append(s, x)
	}
	return s
}

//go:noinline
func fromLiteralOfTwo() []element {
	s := []element{x, x}
	s = append(s, x)
	return s
}

//go:noinline
func fromLiteralOfTwoInLoop() []element {
	s := []element{x, x}
	for i := 0; i < one; i++ {
		s = append(s, x)
	}
	return s
}

//go:noinline
func twoReturns() []element {
	var s []element
	for i := 0; i < three; i++ {
		s = append(s, x)
	}
	if never {
		return s
	}
	total++
	return s
}

//go:noinline
func addressOfField() []element {
	var s []element
	for i := 0; i < three; i++ {
		s = append(s, x)
	}
	read(&s[0].field)
	return s
}

//go:noinline
func spread() []element {
	var s []element
	more := []element{x}
	for i := 0; i < three; i++ {
		s = append(s, more...)
	}
	return s
}

//go:noinline
func ranged() []element {
	var s []element
	for i := 0; i < three; i++ {
		s = append(s, x)
	}
	for _, e := range s {
		total += e.field
	}
	return s
}

//go:noinline
func byThree() []element {
	var s []element
	for i := 0; i < 2*one; i++ {
		s = append(s, x, x, x)
	}
	return s
}

//go:noinline
func byThreeReadingCap() []element {
	var s []element
	for i := 0; i < 2*one; i++ {
		s = append(s, x, x, x)
		total += int64(cap(s))
	}
	return s
}

func show(way string, build func() []element) {
	sink = build()
	fmt.Printf("%s: %d %d\n", way, len(sink), cap(sink))
}

func main() {
	show("from nil", fromNil)
	show("from nil, without a loop", fromNilWithoutLoop)
	show("from an empty literal", fromEmptyLiteral)
	show("from a literal of two, in a loop", fromLiteralOfTwoInLoop)
	show("from a literal of two, without a loop", fromLiteralOfTwo)
	show("from make", fromMake)
	show("with two returns", twoReturns)
	show("with the address of a field", addressOfField)
	show("with a spread", spread)
	show("with range", ranged)
	show("by three", byThree)
	show("by three, reading cap", byThreeReadingCap)
}
