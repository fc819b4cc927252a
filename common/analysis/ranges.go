package analysis

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/gputrace/gputrace/common/trace"
)

// Range sums up the ranges of one name, and the device work that was submitted inside them.
type Range struct {
	Name string
	// Entered also counts those that were not seen to end, which Host leaves out.
	Entered uint64
	Host    Durations
	// Device includes the work of the ranges inside them, and DeviceSelf does not.
	Device     Durations
	DeviceSelf int64

	hostCode *Activity
}

// MaxRangeNames bounds memory where every range has a name of its own, such as "step 1041". After so many, new names
// have their numbers replaced by "#", and after twice as many they all count as one.
const MaxRangeNames = 4096

var numbersInName = regexp.MustCompile(`[0-9]+`)

func boundedName(name string, rows int, known func(string) bool) string {
	if rows < MaxRangeNames || known(name) {
		return name
	}
	if name = numbersInName.ReplaceAllLiteralString(name, "#"); rows < 2*MaxRangeNames || known(name) {
		return name
	}
	return "(other ranges)"
}

type rangeTally struct {
	rows map[string]*Range
	// chain has the rows of a scope, innermost first and each once.
	scope *trace.Scope
	chain []*Range
}

func newRangeTally() rangeTally { return rangeTally{rows: map[string]*Range{}} }

func (t *rangeTally) row(name string) *Range {
	if row := t.rows[name]; row != nil {
		return row
	}
	name = boundedName(name, len(t.rows), func(name string) bool { return t.rows[name] != nil })
	row := entry(t.rows, name)
	row.Name = name
	return row
}

func (t *rangeTally) add(r *trace.Record) {
	row := t.row(r.Name)
	if row.Entered++; !r.Unfinished {
		row.Host.Add(r)
	}
}

// charge takes device work that has a scope.
func (t *rangeTally) charge(r *trace.Record) {
	if r.Scope != t.scope {
		t.scope, t.chain = r.Scope, t.chain[:0]
		for s := r.Scope; s != nil; s = s.Parent {
			if row := t.row(s.Name); !slices.Contains(t.chain, row) {
				t.chain = append(t.chain, row)
			}
		}
	}
	t.chain[0].DeviceSelf += r.Total
	for _, row := range t.chain {
		row.Device.Add(r)
	}
}

func (t *rangeTally) merge(other *rangeTally) {
	mergeRows(t.rows, other.rows, func(sum, r *Range) {
		sum.Entered, sum.DeviceSelf = sum.Entered+r.Entered, sum.DeviceSelf+r.DeviceSelf
		sum.Host.Merge(&r.Host)
		sum.Device.Merge(&r.Device)
	})
}

// list leaves out the ranges whose names were not chosen.
func (t *rangeTally) list(namesChosen bool) []*Range {
	maps.DeleteFunc(t.rows, func(_ string, r *Range) bool { return r.Entered == 0 && (namesChosen || r.Device.Count == 0) })
	return slices.SortedFunc(maps.Values(t.rows), func(a, b *Range) int {
		return cmp.Or(cmp.Compare(max(b.Device.Total, b.Host.Total), max(a.Device.Total, a.Host.Total)), cmp.Compare(a.Name, b.Name))
	})
}
