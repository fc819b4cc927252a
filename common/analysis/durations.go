package analysis

import (
	"math"
	"math/bits"

	"github.com/gputrace/gputrace/common/trace"
)

// Each power of two is split into 2^precision buckets, so a percentile is within 0.8% of the truth.
const precision = 6

// Durations sums up lengths of time, in nanoseconds, in constant memory. The zero value is empty.
type Durations struct {
	Count           uint64
	Total, Min, Max int64

	// A row of buckets for each power of two, made when first needed.
	rows [64 - precision]*[1 << precision]uint64
}

// Add counts a finished record. The calls that a folded one stands for count at their mean in percentiles.
func (d *Durations) Add(r *trace.Record) { d.add(r.Count, r.Total, r.Shortest, r.Longest) }

// AddOne counts one length of time.
func (d *Durations) AddOne(ns int64) { d.add(1, ns, ns, ns) }

func (d *Durations) add(count uint64, total, shortest, longest int64) {
	if shortest < d.Min || d.Count == 0 {
		d.Min = shortest
	}
	d.Max = max(d.Max, longest)
	d.Count += count
	d.Total += total
	value := uint64(max(total, 0))
	if count > 1 {
		value /= count
	}
	i := max(bits.Len64(value|1)-precision, 0)
	at := value >> (max(i-1, 0) & 63) % (1 << precision)
	// Were the two cases to meet, a check for nil would fetch the start of the row, which is seldom in the cache.
	if row := d.rows[i]; row != nil {
		row[at] += count
		return
	}
	d.rows[i] = new([1 << precision]uint64)
	d.rows[i][at] = count
}

// Merge adds all that another has counted.
func (d *Durations) Merge(other *Durations) {
	if other.Count == 0 {
		return
	}
	if other.Min < d.Min || d.Count == 0 {
		d.Min = other.Min
	}
	d.Max = max(d.Max, other.Max)
	d.Count += other.Count
	d.Total += other.Total
	for i, row := range other.rows {
		if row == nil {
			continue
		}
		if d.rows[i] == nil {
			d.rows[i] = new([1 << precision]uint64)
		}
		for j, n := range row {
			d.rows[i][j] += n
		}
	}
}

// Mean returns 0 if nothing was counted.
func (d *Durations) Mean() int64 { return int64(float64(d.Total) / float64(max(d.Count, 1))) }

// Percentile returns the least length that so many percent do not exceed.
func (d *Durations) Percentile(percent float64) int64 {
	wanted, seen := max(uint64(math.Ceil(float64(d.Count)*percent/100)), 1), uint64(0)
	for length, count := range d.buckets {
		if seen += count; seen >= wanted {
			return length
		}
	}
	return d.Max
}

// Scatter estimates the variance of Total. Lengths that fall into well-separated, well-filled clusters are taken for
// different work under one name, and scatter only within those. Stray ones count with their distance from the mean.
func (d *Durations) Scatter() (scatter float64) {
	const apart, fewest, leastShare = 1.25, 5, 0.02
	mean := float64(d.Mean())
	var n, sum, squares, last float64 // Of the cluster, as distances from the mean.
	closeCluster := func() {
		if scatter += squares; n >= max(fewest, leastShare*float64(d.Count)) {
			scatter -= sum * sum / n
		}
		n, sum, squares = 0, 0, 0
	}
	for length, count := range d.buckets {
		if float64(length) > apart*last {
			closeCluster()
		}
		last = float64(length)
		weight, distance := float64(count), last-mean
		n, sum, squares = n+weight, sum+weight*distance, squares+weight*distance*distance
	}
	closeCluster()
	return max(scatter, 0)
}

// buckets yields the middle and the count of each bucket that has any, shortest first.
func (d *Durations) buckets(yield func(length int64, count uint64) bool) {
	for i, row := range d.rows {
		if row == nil {
			continue
		}
		for j, count := range row {
			middle := int64(j)
			if i > 0 {
				middle = int64(1<<precision+j)<<(i-1) + int64(1)<<(i-1)/2
			}
			if count > 0 && !yield(min(max(middle, d.Min), d.Max), count) {
				return
			}
		}
	}
}
