package trace

import "github.com/google/btree"

// allocations holds the live allocations of a process, to tell where a copy goes from and to.
type allocations struct{ tree *btree.BTreeG[Memory] }

// add returns the allocation that had the same address, or nil.
func (a *allocations) add(m Memory) *Memory {
	if a.tree == nil {
		a.tree = btree.NewG(16, func(a, b Memory) bool { return a.Address < b.Address })
	}
	if old, found := a.tree.ReplaceOrInsert(m); found {
		return new(old)
	}
	return nil
}

// remove returns the allocation at an address, or one of which only that is known.
func (a *allocations) remove(address uint64) Memory {
	if a.tree != nil {
		if m, found := a.tree.Delete(Memory{Address: address}); found {
			return m
		}
	}
	return Memory{Address: address}
}

// kindAt returns UnknownMemory for an address in no allocation. An image, whose address is 0, is on a device.
func (a *allocations) kindAt(address uint64) (kind MemoryKind) {
	if address == 0 {
		return DeviceMemory
	}
	if a.tree != nil {
		a.tree.DescendLessOrEqual(Memory{Address: address}, func(m Memory) bool {
			if address-m.Address < m.Bytes {
				kind = m.Kind
			}
			return false
		})
	}
	return kind
}

// classify gives a copy its direction, unless the runtime did, and says whether its host side is pageable.
func (a *allocations) classify(w *Work) {
	from, to := a.kindAt(w.Source), a.kindAt(w.Destination)
	if w.Direction == NoDirection {
		w.Direction = HostToHost
		if to >= DeviceMemory {
			w.Direction += HostToDevice - HostToHost
		}
		if from >= DeviceMemory {
			w.Direction += DeviceToHost - HostToHost
		}
	}
	w.Pageable = w.Direction == HostToDevice && from == UnknownMemory || w.Direction == DeviceToHost && to == UnknownMemory
}
