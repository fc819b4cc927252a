package stored_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
)

// withShortDescription returns a file whose API description has only the functions that it calls, and the first few values
// of each enum. Parsing the whole takes many times as long as reading all else.
func withShortDescription(tb testing.TB, data []byte) []byte {
	tb.Helper()
	called := calledIn(tb, data)
	chunks := chunksOf(data)
	c := chunks[slices.IndexFunc(chunks, func(c chunk) bool { return c.kind == kindAPI })]
	unzip, err := gzip.NewReader(bytes.NewReader(data[c.start+chunkHeader : c.end]))
	require.NoError(tb, err)
	type entry = map[string]any
	var d struct {
		Runtime   string  `json:"runtime"`
		Status    string  `json:"status"`
		Types     []entry `json:"types"`
		Functions []entry `json:"functions"`
	}
	decoder := json.NewDecoder(unzip)
	decoder.UseNumber()
	require.NoError(tb, decoder.Decode(&d))

	d.Functions = slices.DeleteFunc(d.Functions, func(f entry) bool { return !slices.Contains(called, f["name"].(string)) })
	unused := map[string]entry{}
	for _, t := range d.Types {
		unused[t["name"].(string)] = t
	}
	var keepTypesOf func(any)
	keepTypesOf = func(user any) {
		text, err := json.Marshal(user)
		require.NoError(tb, err)
		for _, name := range identifier.FindAllString(string(text), -1) {
			if t := unused[name]; t != nil {
				delete(unused, name)
				if constants, ok := t["constants"].([]any); ok {
					t["constants"] = constants[:min(len(constants), 4)]
				}
				keepTypesOf(t)
			}
		}
	}
	keepTypesOf(d.Functions)
	d.Types = slices.DeleteFunc(d.Types, func(t entry) bool { return unused[t["name"].(string)] != nil })

	short := bytes.NewBuffer(bytes.Clone(data[c.start : c.start+chunkHeader]))
	zip := gzip.NewWriter(short)
	require.NoError(tb, json.NewEncoder(zip).Encode(d))
	require.NoError(tb, zip.Close())
	data = replaced(data, c, short.Bytes(), true)
	require.Equal(tb, called, calledIn(tb, data))
	return data
}

var identifier = regexp.MustCompile(`\w+`)

func calledIn(tb testing.TB, data []byte) (names []string) {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "one"+trace.Extension)
	require.NoError(tb, os.WriteFile(path, data, 0o600))
	opened, err := trace.Open(path)
	require.NoError(tb, err)
	for r := range opened.Records() {
		if r.Kind == trace.Call {
			names = append(names, r.Name)
		}
	}
	return names
}
