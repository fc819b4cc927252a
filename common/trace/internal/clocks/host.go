// Package clocks puts the raw stamps of a trace on the host's timeline, in nanoseconds.
package clocks

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// Sample pairs a reading of the agent's clock with one of the host's timeline.
type Sample struct {
	Ticks uint64
	NS    int64
}

// Host converts the agent's ticks by straight lines between samples, so it follows the host's clock as that is slewed.
type Host struct {
	samples []Sample
	overall float64
}

// Line is the part of a [Host]'s conversion that serves some ticks. The zero value serves none.
type Line struct {
	from, span uint64
	origin     Sample
	slope      float64
}

// Serves reports whether the line is the one for a stamp.
func (l *Line) Serves(ticks uint64) bool { return ticks-l.from < l.span }

// NS converts a stamp that the line serves.
func (l *Line) NS(ticks uint64) int64 {
	return l.origin.NS + int64(float64(int64(ticks-l.origin.Ticks))*l.slope)
}

// NewHost returns a converter. With fewer than two samples, ticks are taken for nanoseconds.
func NewHost(samples []Sample) Host {
	slices.SortFunc(samples, func(a, b Sample) int { return cmp.Compare(a.Ticks, b.Ticks) })
	h := Host{overall: 1}
	for _, s := range samples {
		if n := len(h.samples); n == 0 || s.Ticks > h.samples[n-1].Ticks && s.NS > h.samples[n-1].NS {
			h.samples = append(h.samples, s)
		}
	}
	if n := len(h.samples); n > 1 {
		h.overall = slope(h.samples[0], h.samples[n-1])
	} else if n == 0 {
		h.samples = []Sample{{}}
	}
	return h
}

func slope(a, b Sample) float64 { return float64(b.NS-a.NS) / float64(b.Ticks-a.Ticks) }

// NS converts a stamp. It never decreases as ticks rise.
func (h *Host) NS(ticks uint64) int64 {
	line := h.Line(ticks)
	return line.NS(ticks)
}

// Duration converts a length of time.
func (h *Host) Duration(ticks uint64) int64 { return int64(float64(ticks) * h.overall) }

// Line returns the line for a stamp, which converts those near it with no search.
func (h *Host) Line(ticks uint64) (l Line) {
	next := sort.Search(len(h.samples), func(i int) bool { return h.samples[i].Ticks > ticks })
	l.origin, l.slope = h.samples[max(next, 1)-1], h.overall
	switch next {
	case 0:
		l.from, l.span = 0, l.origin.Ticks
	case len(h.samples):
		l.from, l.span = l.origin.Ticks, math.MaxUint64-l.origin.Ticks
	default:
		l.from, l.span = l.origin.Ticks, h.samples[next].Ticks-l.origin.Ticks
		l.slope = slope(l.origin, h.samples[next])
	}
	return l
}
