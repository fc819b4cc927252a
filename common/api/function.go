package api

import (
	"fmt"
	"slices"
)

// Function is one function of a runtime. A call is held as 64-bit words: each argument starts a word and is padded
// with zeros, and the result follows in one more.
type Function struct {
	// ID is unique across runtimes and never changes.
	ID         uint16  `json:"id"`
	Name       string  `json:"name"`
	ResultName string  `json:"result"`
	Params     []Param `json:"params,omitempty"`
	// Poll marks a function whose identical consecutive calls are folded into one record.
	Poll bool `json:"poll,omitempty"`
	Role Role `json:"role,omitempty"`
	// Blocking marks a transfer that is over when it returns.
	Blocking bool      `json:"blocking,omitempty"`
	Pointees []Pointee `json:"pointees,omitempty"`

	API    *API  `json:"-"`
	Result *Type `json:"-"`
	// Words counts the words of the arguments and the result.
	Words int `json:"-"`
	// ReturnsStatus reports whether the result is the runtime's status enum.
	ReturnsStatus bool `json:"-"`
}

// Role says what a function does, in terms that every runtime shares. Most functions have none.
type Role string

// The roles.
const (
	Launch   Role = "launch"   // Hands kernels, or lists of work, to a device.
	Transfer Role = "transfer" // Copies or fills memory.
	Wait     Role = "wait"     // Blocks until a device has finished something.
	Allocate Role = "allocate" // Allocates, pins or maps memory.
	Free     Role = "free"     // Undoes that.
	Build    Role = "build"    // Compiles or loads device code.
)

// Roles lists them all.
var Roles = []Role{Launch, Transfer, Wait, Allocate, Free, Build}

// Direction says who writes what a pointer leads to.
type Direction string

// The directions. In, the zero value, is also that of every argument that is not a pointer.
const (
	In    Direction = ""
	Out   Direction = "out"
	InOut Direction = "inout"
)

// Param is one parameter, by its name in the vendor's header.
type Param struct {
	Name      string    `json:"name"`
	TypeName  string    `json:"type"`
	Direction Direction `json:"direction,omitempty"`
	// Range is the header's expression for the length of an array, such as "count" or "*pCount".
	Range string `json:"range,omitempty"`
	// As names the enum whose constants an integer parameter holds.
	As string `json:"as,omitempty"`

	Type *Type `json:"-"`
	// Shown is the type by which the value is printed.
	Shown *Type `json:"-"`
	// Word is the index of the parameter's first word.
	Word int `json:"-"`
	// Followed reports whether the recorder reads through it.
	Followed bool `json:"-"`
}

// Shape says how the recorder reads a [Pointee].
type Shape string

// The shapes.
const (
	Elements  Shape = ""          // One value of the pointer's type, or Count of them.
	Bytes     Shape = "bytes"     // Count bytes of one value.
	String    Shape = "string"    // Text up to a NUL, and at most Count bytes if there is a Count.
	Chain     Shape = "chain"     // The 32-bit type tags of a list of structs, each {tag, pointer to the next}.
	Attribute Shape = "attribute" // A value whose type the constant in the Selector parameter gives.
)

// Pointee is something that the recorder reads through a pointer argument.
type Pointee struct {
	Param string `json:"param"`
	// Member, if set, says that the pointer to follow is not the argument but that member of the struct that the
	// argument leads to, or for "*" the whole of what it leads to.
	Member string `json:"member,omitempty"`
	Shape  Shape  `json:"shape,omitempty"`
	// Count names the parameter that holds, or points to, the length. A length behind a pointer is read before and
	// after the call, and the lesser counts.
	Count    string `json:"count,omitempty"`
	Selector string `json:"selector,omitempty"`
	// Enums lists the enums that name a chain's tags or a selector's constants.
	Enums []string `json:"enums,omitempty"`
	// Out marks what is read only after success.
	Out bool `json:"out,omitempty"`

	param, selector *Param
	enums           []*Type
}

// Param returns the parameter of that name, or nil.
func (f *Function) Param(name string) *Param {
	for i := range f.Params {
		if f.Params[i].Name == name {
			return &f.Params[i]
		}
	}
	return nil
}

// Failed reports whether a result is an error. Results that are plain values never are.
func (f *Function) Failed(result uint64) bool {
	return result != 0 && f.ReturnsStatus && !slices.Contains(f.API.answers, uint32(result))
}

func (f *Function) link(a *API) (err error) {
	f.API, f.Words, f.ReturnsStatus = a, 0, f.ResultName == a.Status
	if f.Result, err = a.Resolve(f.ResultName); err != nil {
		return err
	}
	for i := range f.Params {
		p := &f.Params[i]
		if p.Type, err = a.Resolve(p.TypeName); err != nil {
			return err
		}
		if p.Shown, err = a.resolveEnum(p.As); err != nil {
			return err
		}
		if p.Shown == nil {
			p.Shown = p.Type.Shown()
		}
		p.Word = f.Words
		f.Words += max(1, (p.Type.Size+7)/8)
	}
	f.Words++
	if f.Words > MaxWords || f.ID > MaxID || f.Result.Size > 8 || len(f.Pointees) > maxPointees {
		return fmt.Errorf("its id, arguments, result or pointees are too large")
	}
	for i := range f.Pointees {
		if err := f.Pointees[i].link(f); err != nil {
			return fmt.Errorf("pointee of %s: %w", f.Pointees[i].Param, err)
		}
	}
	return nil
}

func (p *Pointee) link(f *Function) error {
	p.param, p.selector, p.enums = f.Param(p.Param), f.Param(p.Selector), nil
	if p.param == nil || p.param.Type.Underlying().Kind != Pointer {
		return fmt.Errorf("not a pointer parameter")
	}
	p.param.Followed = true
	if p.Count != "" && f.Param(p.Count) == nil {
		return fmt.Errorf("no parameter %q gives its length", p.Count)
	}
	if p.Shape == Attribute && p.selector == nil {
		return fmt.Errorf("no parameter %q selects its type", p.Selector)
	}
	for _, name := range p.Enums {
		enum, err := f.API.resolveEnum(name)
		if enum == nil {
			return fmt.Errorf("bad enum: %w", err)
		}
		p.enums = append(p.enums, enum)
	}
	return nil
}

// constant looks a value up in the pointee's enums.
func (p *Pointee) constant(value uint32) *Constant {
	for _, enum := range p.enums {
		if c := enum.ConstantOf(value); c != nil {
			return c
		}
	}
	return nil
}
