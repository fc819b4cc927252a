package analysis

import (
	"cmp"

	"github.com/gputrace/gputrace/common/trace"
)

// Kernel sums up the finished launches of one name.
type Kernel struct {
	// Latency is the total time from submission to start.
	Latency int64
	inRank  int64
	Durations
	Name string
	// OverRanks spreads the total time over the ranks that launched it.
	OverRanks Spread
	hasInRank bool
}

// Transfer sums up the finished copies in one direction, or all fills, prefetches or advice.
type Transfer struct {
	// Name is a direction, such as "h2d", or the kind of work.
	Name            string
	Bytes, Pageable uint64
	Durations
}

// Latency sums up the time from submission to start, for one kind of work.
type Latency struct {
	Kind trace.Kind
	// FoundIdle is set for work whose device had nothing else to do by then: its latency is the cost of a launch alone.
	FoundIdle bool
	Durations
}

type workTally struct {
	kernels   map[string]*Kernel
	transfers map[string]*Transfer
	latencies [trace.Advise + 1][2]Durations
	stamps    [trace.StampsUnusable + 1]uint64

	launches []launch
	// inRank has the kernels of the rank being read. byID and byWay spare hashing names.
	inRank []*Kernel
	byID   []knownKernel
	byWay  [trace.Advise + 1][trace.DeviceToDevice + 1]*Transfer
}

// A launch waits to be counted with others. The rows of thousands of kernels are not in the cache, and a short loop
// fetches many at once.
type launch struct {
	kernel        *trace.KernelInfo
	row           *Kernel
	took, latency int64
}

const launchBatch = 256

type knownKernel struct {
	info *trace.KernelInfo
	row  *Kernel
}

func newWorkTally() workTally {
	return workTally{kernels: map[string]*Kernel{}, transfers: map[string]*Transfer{}}
}

func (t *workTally) add(r *trace.Record, foundIdle bool) {
	latency := r.Start - r.Work.Submit
	if t.stamps[r.Work.Stamps]++; r.Work.Stamps != trace.StampsUnusable {
		column := 0
		if foundIdle {
			column = 1
		}
		t.latencies[r.Kind][column].AddOne(latency)
	}
	if r.Kind == trace.Kernel {
		t.launches = append(t.launches, launch{kernel: r.Work.Kernel, took: r.Total, latency: latency})
		if len(t.launches) == launchBatch {
			t.addLaunches()
		}
		return
	}
	transfer := t.byWay[r.Kind][r.Work.Direction]
	if transfer == nil {
		name := cmp.Or(r.Work.Direction.String(), r.Name)
		transfer = entry(t.transfers, name)
		transfer.Name, t.byWay[r.Kind][r.Work.Direction] = name, transfer
	}
	transfer.Add(r)
	if transfer.Bytes += r.Work.Bytes; r.Work.Pageable {
		transfer.Pageable++
	}
}

func (t *workTally) addLaunches() {
	for i := range t.launches {
		t.launches[i].row = t.kernel(t.launches[i].kernel)
	}
	for _, l := range t.launches {
		l.row.AddOne(l.took)
		l.row.Latency, l.row.inRank = l.row.Latency+l.latency, l.row.inRank+l.took
	}
	t.launches = t.launches[:0]
}

func (t *workTally) kernel(info *trace.KernelInfo) *Kernel {
	for len(t.byID) <= info.ID {
		t.byID = append(t.byID, knownKernel{})
	}
	known := &t.byID[info.ID]
	if known.info != info {
		*known = knownKernel{info, entry(t.kernels, info.Name())}
		if k := known.row; !k.hasInRank {
			k.Name, k.hasInRank, t.inRank = info.Name(), true, append(t.inRank, k)
		}
	}
	return known.row
}

// endRank follows the last process of a rank, which may be -1.
func (t *workTally) endRank(rank int) {
	t.addLaunches()
	for _, k := range t.inRank {
		if rank >= 0 {
			k.OverRanks.add(rank, k.inRank)
		}
		k.inRank, k.hasInRank = 0, false
	}
	t.inRank = t.inRank[:0]
	clear(t.byID)
}

func (t *workTally) merge(other *workTally) {
	mergeRows(t.kernels, other.kernels, func(sum, k *Kernel) {
		sum.Merge(&k.Durations)
		sum.Latency += k.Latency
		sum.OverRanks.merge(k.OverRanks)
	})
	mergeRows(t.transfers, other.transfers, func(sum, t *Transfer) {
		sum.Merge(&t.Durations)
		sum.Bytes, sum.Pageable = sum.Bytes+t.Bytes, sum.Pageable+t.Pageable
	})
	for kind := range t.latencies {
		for column := range t.latencies[kind] {
			t.latencies[kind][column].Merge(&other.latencies[kind][column])
		}
	}
	for stamps, n := range other.stamps {
		t.stamps[stamps] += n
	}
}

func (t *workTally) list(s *Summary) {
	s.Kernels = byTime(t.kernels, func(k *Kernel) (int64, string) { return k.Total, k.Name })
	s.Transfers = byTime(t.transfers, func(t *Transfer) (int64, string) { return t.Total, t.Name })
	s.Stamps = t.stamps
	for kind := range t.latencies {
		for _, column := range []int{1, 0} {
			if d := t.latencies[kind][column]; d.Count > 0 {
				s.Latencies = append(s.Latencies, &Latency{trace.Kind(kind), column == 1, d})
			}
		}
	}
}
