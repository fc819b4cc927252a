package stored_test

import (
	"bytes"
	"math/bits"
	"slices"
)

// withOtherBinaries changes what identifies each binary that a file's stacks pass through. Reading this machine's own
// C library would take a thousand times as long as all else.
func withOtherBinaries(data []byte) []byte {
	const head = "\x09\x30" // The event, linked and with a tail.
	for _, c := range slices.DeleteFunc(chunksOf(data), func(c chunk) bool { return c.kind != kindRecords || c.tid != 0 }) {
		changed := bytes.Clone(data[c.start:c.end])
		for _, event := range bytes.Split(changed[chunkHeader:], []byte(head))[1:] {
			event[eventLength(event)-1] ^= 1
		}
		data = replaced(data, c, changed, true)
	}
	return data
}

// eventLength returns how many bytes follow the head of an event that has fewer than 128 words.
func eventLength(event []byte) (at int) {
	skipNumbers := func(count int) {
		for range count {
			at += bits.TrailingZeros8(event[at]) + 1
		}
	}
	skipNumbers(4) // Start, duration and links.
	words := int(event[at] >> 1)
	for at++; words > 0; words -= 8 {
		at++
		skipNumbers(bits.OnesCount8(event[at-1]))
	}
	return at
}
