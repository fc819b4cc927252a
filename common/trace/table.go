package trace

// table finds definitions by id. The agent counts ids up, so most need no hashing.
type table[T any] struct {
	count int
	near  []*T
	far   map[uint64]*T
}

func (t *table[T]) put(id uint64, value *T) {
	t.count++
	// A damaged id must not decide how much is allocated.
	if id > uint64(4*t.count+256) {
		if t.far == nil {
			t.far = map[uint64]*T{}
		}
		t.far[id] = value
		return
	}
	for uint64(len(t.near)) <= id {
		t.near = append(t.near, nil)
	}
	t.near[id] = value
}

func (t *table[T]) at(id uint64, otherwise *T) *T {
	if id < uint64(len(t.near)) && t.near[id] != nil {
		return t.near[id]
	}
	if value := t.far[id]; value != nil {
		return value
	}
	return otherwise
}

func (t *table[T]) all(yield func(*T) bool) {
	for _, value := range t.near {
		if value != nil && !yield(value) {
			return
		}
	}
	for _, value := range t.far {
		if !yield(value) {
			return
		}
	}
}
