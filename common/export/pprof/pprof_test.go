package pprof

import (
	"bytes"
	"fmt"
	"testing"

	pprof "github.com/google/pprof/profile"
	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/export/timeline"
	"github.com/gputrace/gputrace/common/trace"
)

func TestMoreStacksThanAreHeldAtOnceLoseNothing(t *testing.T) {
	const ranges, kernels, rounds = 300, 200, 3
	require.Greater(t, ranges*kernels, mostSamples)
	var file bytes.Buffer
	b, want := newBuilder(&file, 1), map[string][2]int64{}
	process, track := &trace.Process{Rank: 3}, &timeline.Track{Device: &trace.Device{Label: "hsa:0"}}
	for i := range ranges * kernels * rounds {
		r := &trace.Record{
			Kind: trace.Kernel, Process: process, Name: fmt.Sprint("kernel ", i%kernels), Total: int64(i),
			Scope: &trace.Scope{Name: fmt.Sprint("step ", i/kernels%ranges)},
		}
		require.NoError(t, b.AddSlice(&timeline.Slice{Record: r, Track: track}))
		key := r.Name + " in " + r.Scope.Name + " map[device:[hsa:0] rank:[3]]"
		want[key] = [2]int64{want[key][0] + 1, want[key][1] + r.Total}
	}
	require.NoError(t, b.close())

	read, err := pprof.Parse(&file)
	require.NoError(t, err)
	got := map[string][2]int64{}
	for _, s := range read.Sample {
		key := fmt.Sprint(s.Location[0].Line[0].Function.Name, " in ", s.Location[1].Line[0].Function.Name, " ", s.Label)
		got[key] = [2]int64{got[key][0] + s.Value[0], got[key][1] + s.Value[1]}
	}
	require.Equal(t, want, got)
}
