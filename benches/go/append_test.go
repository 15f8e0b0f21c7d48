// The push grid of ../common/grid.rs with real Go's append. `cargo bench --bench peers` runs it.
package grid

import "testing"

// Storing to a global keeps each slice off the stack, so it grows by the heap rules.
var (
	bytes  []uint8
	words  []uint64
	blocks [][8]uint64
)

func pushBytes(n int) {
	var s []uint8
	for i := 0; i < n; i++ {
		s = append(s, uint8(i))
	}
	bytes = s
}

func pushWords(n int) {
	var s []uint64
	for i := 0; i < n; i++ {
		s = append(s, uint64(i))
	}
	words = s
}

func pushBlocks(n int) {
	var s [][8]uint64
	for i := 0; i < n; i++ {
		v := uint64(i)
		s = append(s, [8]uint64{v, v, v, v, v, v, v, v})
	}
	blocks = s
}

func BenchmarkPush(b *testing.B) {
	elements := []struct {
		name string
		size int
		push func(int)
	}{{"u8", 1, pushBytes}, {"u64", 8, pushWords}, {"64B", 64, pushBlocks}}
	lengths := []struct {
		name string
		n    int
	}{{"1", 1}, {"2", 2}, {"4", 4}, {"8", 8}, {"16", 16}, {"256", 256}, {"1000", 1000}, {"4096", 4096}, {"64K", 1 << 16}, {"1M", 1 << 20}, {"16M", 1 << 24}}

	for _, element := range elements {
		for _, length := range lengths {
			if length.n > (256<<20)/element.size {
				continue
			}
			b.Run(element.name+"x"+length.name, func(b *testing.B) {
				for i := 0; i < b.N; i++ {
					element.push(length.n)
					// As the Rust side drops its vector before the next run.
					bytes, words, blocks = nil, nil, nil
				}
			})
		}
	}
}
