// Package slices on floats, where NaN comes first, and the panics of a swap. Each line is
//
//	VALUES | sorted | for each of the values below: place:found in the sorted | Compare with the line before
//	swap LENGTH I J | the message
package main

import (
	"fmt"
	"math"
	"math/rand"
	"slices"
	"strings"
)

var values = []float64{math.NaN(), math.Inf(-1), -1.5, 0, 2, math.Inf(1)}

func listed(s []float64) string { return strings.Trim(fmt.Sprint(s), "[]") }

func swap(length, i, j int) {
	defer func() { fmt.Println("swap", length, i, j, "|", recover()) }()
	s := make([]float64, length, 10)
	s[i], s[j] = s[j], s[i]
}

func main() {
	random := rand.New(rand.NewSource(1))
	var before []float64
	for line := 0; line < 40; line++ {
		// Keeping some of the line before gives Compare equal prefixes.
		s := slices.Clone(before[:random.Intn(len(before)+1)])
		for count := random.Intn(line + 1); count > 0; count-- {
			s = append(s, values[random.Intn(len(values))])
		}
		sorted := slices.Clone(s)
		slices.Sort(sorted)
		fmt.Print(listed(s), " | ", listed(sorted), " |")
		for _, value := range values {
			place, found := slices.BinarySearch(sorted, value)
			fmt.Print(" ", place, ":", found)
		}
		fmt.Println(" |", slices.Compare(s, before))
		before = s
	}
	swap(3, 3, 0)
	swap(3, 0, 4)
	swap(3, 5, 6)
	swap(0, 0, 0)
}
