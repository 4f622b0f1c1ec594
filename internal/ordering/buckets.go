package ordering

// buckets is a priority queue of vertices with small keys. Of equal keys the latest comes first.
type buckets struct {
	head           []int32
	next, previous []int32
	key            []int32
	lowest         int32 // no key is below it
}

func (b *buckets) reset(vertices, keys int) {
	b.next, b.previous, b.key = resized(b.next, vertices), resized(b.previous, vertices), resized(b.key, vertices)
	b.head, b.lowest = resized(b.head, keys), int32(keys)
	for key := range b.head {
		b.head[key] = None
	}
}

func (b *buckets) insert(v, key int32) {
	next := b.head[key]
	if next != None {
		b.previous[next] = v
	}
	b.head[key], b.next[v], b.previous[v], b.key[v] = v, next, None, key
	b.lowest = min(b.lowest, key)
}

func (b *buckets) remove(v int32) {
	next, previous := b.next[v], b.previous[v]
	if next != None {
		b.previous[next] = previous
	}
	if previous != None {
		b.next[previous] = next
	} else {
		b.head[b.key[v]] = next
	}
}

// popLowest removes a vertex of the lowest key. The queue must not be empty.
func (b *buckets) popLowest() int32 {
	for b.head[b.lowest] == None {
		b.lowest++
	}
	v := b.head[b.lowest]
	b.remove(v)
	return v
}
