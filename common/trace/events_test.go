package trace

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAllocationAtALiveAddressReplacesWhatWasThere(t *testing.T) {
	j := joiner{Process: &Process{}}
	allocate := func(bytes uint64) *Memory {
		j.add(1, &entry{op: eventAllocate}, words{0x1000, bytes, uint64(HostMemory)})
		return j.held.pop().Memory
	}
	require.Nil(t, allocate(8).Replaces)
	require.Equal(t, &Memory{Address: 0x1000, Bytes: 8, Kind: HostMemory}, allocate(16).Replaces)
	require.Equal(t, &Memory{Address: 0x1000, Bytes: 16, Kind: HostMemory}, allocate(32).Replaces)

	j.add(1, &entry{op: eventFree}, words{0x1000})
	require.Equal(t, &Memory{Address: 0x1000, Bytes: 32, Kind: HostMemory}, j.held.pop().Memory)
	require.Nil(t, allocate(8).Replaces)
}
