package stored_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/require"
)

// This file follows docs/trace-format.md, and shares no code with the reader.

const (
	fileHeader, chunkHeader = 16, 64

	kindProcess, kindAPI, kindStatus, kindRecords = 1, 2, 3, 4
)

var le = binary.LittleEndian

type chunk struct {
	start, end int
	kind       uint16
	tid        uint32
	records    uint64
}

// chunksOf trusts each chunk's size, as far as the data goes.
func chunksOf(data []byte) (chunks []chunk) {
	for at := fileHeader; at+chunkHeader <= len(data); {
		end := at + chunkHeader + int(le.Uint32(data[at+8:]))
		if end > len(data) {
			break
		}
		chunks = append(chunks, chunk{at, end, le.Uint16(data[at+4:]), le.Uint32(data[at+20:]), le.Uint64(data[at+32:])})
		at = end
	}
	return chunks
}

// replaced returns a file with other bytes in a chunk's place. Sealing makes them one chunk whose checks pass.
func replaced(data []byte, c chunk, other []byte, sealed bool) []byte {
	data = slices.Concat(data[:c.start], other, data[c.end:])
	if header := data[c.start:]; sealed && len(other) >= chunkHeader {
		le.PutUint32(header[8:], uint32(len(other)-chunkHeader))
		le.PutUint32(header[56:], uint32(xxhash.Sum64(other[chunkHeader:])))
		le.PutUint32(header[60:], uint32(xxhash.Sum64(header[:60])))
	}
	return data
}

func goldenFiles(tb testing.TB) (files [][]byte) {
	tb.Helper()
	paths, err := filepath.Glob("testdata/v*/*.gputrace")
	require.NoError(tb, err)
	require.NotEmpty(tb, paths)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(tb, err)
		files = append(files, data)
	}
	return files
}
