// Package columnar writes flat Parquet files from values that are set column by column.
//
// The encodings and the metadata are parquet-go's. Its own writer visits every column of every row, which for a wide
// table that is mostly null takes several times as long as all the rest of an export.
package columnar

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"
)

// Type is what a column holds. Any value may be null.
type Type uint8

// The types.
const (
	Int  Type = iota // 64 bits, signed.
	Bool             // Set as an Int of 0 or 1.
	Name             // Text that repeats, and so goes in a dictionary. Invalid UTF-8 is replaced.
	Text             // Text that seldom does. It must be valid UTF-8.
)

// Column describes a column.
type Column struct {
	Name string
	Type Type
}

// A row group ends at whichever limit it meets first. They bound the memory of a [Group].
const (
	groupRows      = 1 << 16
	groupTextBytes = 6 << 20
)

// Group gathers the rows of one row group. Each column may be set once in a row, and is otherwise null.
type Group struct {
	chunks    []chunk
	rows      int
	textBytes int
}

type chunk struct {
	present []byte // 1 for each row that has a value.
	ints    []int64
	// text has a Text column's values, or a Name column's dictionary, in Parquet's plain encoding.
	text    []byte
	indexes []int32
	names   map[string]entry
	// recent finds most names by a few of their bytes, which spares hashing them.
	recent *[256]entry
}

type entry struct {
	name string
	id   int32 // One more than its index.
}

func newGroup(columns int) *Group { return &Group{chunks: make([]chunk, columns)} }

func (g *Group) reset() {
	for i := range g.chunks {
		c := &g.chunks[i]
		clear(c.present[:min(len(c.present), g.rows)])
		clear(c.names)
		if c.recent != nil {
			clear(c.recent[:])
		}
		c.ints, c.text, c.indexes = c.ints[:0], c.text[:0], c.indexes[:0]
	}
	g.rows, g.textBytes = 0, 0
}

func (g *Group) set(column int) *chunk {
	c := &g.chunks[column]
	if c.present == nil {
		c.present = make([]byte, groupRows)
	}
	c.present[g.rows] = 1
	return c
}

// SetInt sets an Int or Bool column.
func (g *Group) SetInt(column int, n int64) {
	c := g.set(column)
	c.ints = append(c.ints, n)
}

// SetText sets a Text column.
func (g *Group) SetText(column int, s string) {
	c := g.set(column)
	if c.text == nil {
		c.text = make([]byte, 0, groupTextBytes+groupTextBytes/8)
	}
	g.addText(c, s)
}

func (g *Group) addText(c *chunk, s string) {
	c.text = append(binary.LittleEndian.AppendUint32(c.text, uint32(len(s))), s...)
	g.textBytes += len(s)
}

// SetName sets a Name column. It keeps no reference to the name.
func (g *Group) SetName(column int, name string) {
	c := g.set(column)
	if c.recent == nil {
		c.recent, c.names = new([256]entry), map[string]entry{}
	}
	place := byte(len(name))
	if name != "" {
		place += 7*name[len(name)-1] + 31*name[len(name)/2]
	}
	e := &c.recent[place]
	if e.name != name || e.id == 0 {
		*e = g.lookUp(c, name)
	}
	c.indexes = append(c.indexes, e.id-1)
}

func (g *Group) lookUp(c *chunk, name string) entry {
	e, known := c.names[name]
	if !known {
		e = entry{strings.Clone(name), int32(len(c.names) + 1)}
		c.names[e.name] = e
		if !utf8.ValidString(name) {
			name = string([]rune(name))
		}
		g.addText(c, name)
	}
	return e
}

// EndRow reports whether the group is now full.
func (g *Group) EndRow() (full bool) {
	g.rows++
	return g.rows == groupRows || g.textBytes >= groupTextBytes
}
