// Adds package slices to the programs of slices.go, with these steps:
//
//	grow D S COUNT | clip D S | clone D S | push D VALUE | insert D S INDEX T | delete D S LOW HIGH
//	deletebelow D S VALUE | replace D S LOW HIGH T | compact D S | compactnear D S | concat D S T
//	repeat D S COUNT | reverse D | sort D | sorthigh D | search D VALUE RESULT | clear D
//
// A search's result is twice the index, plus 1 if it found the value.
package main

import (
	"cmp"
	"fmt"
	"slices"
)

func init() {
	libraryStep = func(d, from, other int) {
		s, own, values := variables[from], variables[d], variables[other]
		high := upTo(len(s))
		low, value := upTo(high), uint8(random.Intn(256))
		if random.Intn(20) == 0 {
			high = cap(s) + 1
		}
		byValue := func(a, b element) int { return cmp.Compare(a.value, b.value) }
		switch random.Intn(21) {
		case 0:
			count := random.Intn(2*cap(s) + 3)
			fmt.Print("grow ", d, from, count)
			variables[d] = slices.Grow(s, count)
		case 1:
			fmt.Print("clip ", d, from)
			variables[d] = slices.Clip(s)
		case 2:
			fmt.Print("clone ", d, from)
			variables[d] = slices.Clone(s)
		case 3, 4:
			fmt.Print("push ", d, value)
			variables[d] = append(own, element{value: value})
		case 5, 6:
			fmt.Print("insert ", d, from, high, other)
			variables[d] = slices.Insert(s, high, values...)
		case 7:
			fmt.Print("delete ", d, from, low, high)
			variables[d] = slices.Delete(s, low, high)
		case 8:
			fmt.Print("deletebelow ", d, from, value)
			variables[d] = slices.DeleteFunc(s, func(e element) bool { return e.value < value })
		case 9, 10, 11:
			fmt.Print("replace ", d, from, low, high, other)
			variables[d] = slices.Replace(s, low, high, values...)
		case 12:
			fmt.Print("compact ", d, from)
			variables[d] = slices.Compact(s)
		case 13:
			fmt.Print("compactnear ", d, from)
			variables[d] = slices.CompactFunc(s, func(a, b element) bool {
				return max(a.value, b.value)-min(a.value, b.value) < 64
			})
		case 14:
			fmt.Print("concat ", d, from, other)
			variables[d] = slices.Concat(s, values)
		case 15:
			fmt.Print("repeat ", d, from, value%4)
			variables[d] = slices.Repeat(s, int(value%4))
		case 16:
			fmt.Print("reverse ", d)
			slices.Reverse(own)
		case 17:
			fmt.Print("sort ", d)
			slices.SortFunc(own, byValue)
		case 18:
			fmt.Print("sorthigh ", d)
			slices.SortStableFunc(own, func(a, b element) int { return cmp.Compare(a.value/64, b.value/64) })
		case 19:
			if len(own) > 0 && value%2 == 0 {
				value = own[random.Intn(len(own))].value
			}
			index, found := slices.BinarySearchFunc(own, element{value: value}, byValue)
			fmt.Print("search ", d, value, 2*index+map[bool]int{true: 1}[found])
		default:
			fmt.Print("clear ", d)
			clear(own)
		}
	}
}
