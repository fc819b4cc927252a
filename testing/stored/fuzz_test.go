package stored_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/analysis"
	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/dump"
	"github.com/gputrace/gputrace/common/export/chrome"
	"github.com/gputrace/gputrace/common/export/perfetto"
	"github.com/gputrace/gputrace/common/export/pprof"
	"github.com/gputrace/gputrace/common/export/table"
	"github.com/gputrace/gputrace/common/filter"
	"github.com/gputrace/gputrace/common/report"
	"github.com/gputrace/gputrace/common/trace"
)

// mostAllocated is the limit that docs/trace-format.md states for a file of this size.
const mostAllocated = 256 << 20

// ways are what can be done with a trace. An input goes one way, as some take long to set up.
var ways = []func(t *testing.T, opened *trace.Trace){
	func(t *testing.T, opened *trace.Trace) {
		asText := dump.Text(filter.All(opened))
		for r := range opened.Records() {
			if line := asText(nil, r); bytes.ContainsRune(line, '\n') {
				require.Fail(t, "a record takes two lines", "%q", line)
			}
			if object := dump.JSONL(nil, r); !json.Valid(object) {
				require.Fail(t, "a record is not JSON", "%q", object)
			}
		}
	},
	func(t *testing.T, opened *trace.Trace) {
		summary := report.New(analysis.Summarize(filter.All(opened)))
		require.NoError(t, summary.WriteJSON(io.Discard))
		require.NoError(t, summary.WriteText(io.Discard, report.TextOptions{Width: 80}))
	},
	func(t *testing.T, opened *trace.Trace) {
		_, err := perfetto.Write(io.Discard, filter.All(opened))
		require.NoError(t, err)
	},
	func(t *testing.T, opened *trace.Trace) {
		_, err := chrome.Write(io.Discard, filter.All(opened))
		require.NoError(t, err)
	},
	func(t *testing.T, opened *trace.Trace) {
		require.NoError(t, pprof.Write(io.Discard, filter.All(opened)))
		require.NoError(t, table.WriteCSV(io.Discard, filter.All(opened)))
	},
}

// FuzzReader puts other bytes in the place of one chunk of a golden file. If they are to be sealed, their size and checks
// are mended, so that they reach the decoder.
func FuzzReader(f *testing.F) {
	var files [][]byte
	for i, whole := range goldenFiles(f) {
		data := withOtherBinaries(withShortDescription(f, whole))
		files = append(files, data)
		for j, c := range chunksOf(data) {
			if c.kind == kindAPI {
				continue // FuzzDescription has that.
			}
			f.Add(uint8(i), uint8(j), uint8(j), data[c.start:c.end], false)
			for at := c.start; at < c.end; at += 61 {
				changed := bytes.Clone(data)
				changed[at] ^= 0xff
				f.Add(uint8(i), uint8(j), uint8(at), changed[c.start:c.end], true)
			}
		}
	}
	file, err := os.Create(filepath.Join(f.TempDir(), "fuzzed.gputrace"))
	require.NoError(f, err)
	defer file.Close()
	f.Fuzz(func(t *testing.T, golden, place, way uint8, other []byte, sealed bool) {
		data := files[int(golden)%len(files)]
		chunks := chunksOf(data)
		data = replaced(data, chunks[int(place)%len(chunks)], other, sealed)
		_, err := file.WriteAt(data, 0) // A file that is emptied first is flushed to its disk.
		require.NoError(t, errors.Join(err, file.Truncate(int64(len(data)))))

		before := allocated()
		if opened, err := trace.Open(file.Name()); err == nil {
			ways[int(way)%len(ways)](t, opened)
		} else {
			require.Zero(t, int(place)%len(chunks), "only damage to the first chunk may cost the file: %v", err)
		}
		require.Less(t, allocated()-before, uint64(mostAllocated))
	})
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// FuzzDescription requires that a description which is accepted can print any call.
func FuzzDescription(f *testing.F) {
	toy := []byte(`{"runtime":"toy","status":"s","types":[
		{"name":"s","kind":"enum","size":4,"bits":true,"constants":[{"name":"A","value":1,"holds":"char[]","length_from":"B"},{"name":"B","value":2,"holds":"d"}]},
		{"name":"f","kind":"alias","size":4,"of":"uint32_t","as":"s"},
		{"name":"u","kind":"union","size":8,"fields":[{"name":"x","type":"double"}]},
		{"name":"d","kind":"struct","size":32,"fields":[{"name":"t","type":"f"},{"name":"n","type":"const char*","offset":8},{"type":"u","offset":16},{"name":"a","type":"int16_t[2][2]","offset":24}]}],
		"functions":[{"id":64,"name":"g","result":"s","params":[{"name":"p","type":"d*"},{"name":"k","type":"s"},{"name":"v","type":"void*"}],
		"pointees":[{"param":"p"},{"param":"p","member":"n","shape":"string"},{"param":"v","shape":"attribute","selector":"k","enums":["s"]}]}]}`)
	_, err := api.Parse(toy)
	require.NoError(f, err)
	f.Add(toy, append(le.AppendUint64(nil, 32<<2|1), bytes.Repeat([]byte{5, 0, 0, 0, 0, 0, 0, 0}, 9)...))
	f.Fuzz(func(t *testing.T, description, values []byte) {
		parsed, err := api.Parse(description)
		if err != nil {
			return
		}
		var words []uint64
		for ; len(values) >= 8; values = values[8:] {
			words = append(words, le.Uint64(values))
		}
		for _, function := range parsed.Functions {
			call := api.Call{Function: function, Words: slices.Repeat([]uint64{1}, function.Words), Tail: words}
			require.NotContains(t, string(call.AppendResult(call.AppendArgs(nil, api.Text), api.Text)), "\n")
			object := call.AppendResult(append(call.AppendArgs([]byte("[{"), api.JSON), "},"...), api.JSON)
			require.True(t, json.Valid(append(object, ']')), "%s", object)
		}
	})
}
