package main

import (
	"crypto/rand"
	"sync"

	"github.com/latentgo/latent/lgm"
)

// shelf keeps saved fits up to a total size, and drops the oldest to make room.
// A real service would put the same bytes in its database.
type shelf struct {
	mutex      sync.Mutex
	fits       map[string][]byte
	order      []string
	size, room int64
}

func newShelf(room int64) *shelf { return &shelf{fits: map[string][]byte{}, room: room} }

func (s *shelf) put(saved []byte) (id string, _ error) {
	if int64(len(saved)) > s.room {
		return "", &lgm.LimitError{What: "bytes of saved fit", Need: float64(len(saved)), Limit: float64(s.room)}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for s.size += int64(len(saved)); s.size > s.room; s.order = s.order[1:] {
		s.size -= int64(len(s.fits[s.order[0]]))
		delete(s.fits, s.order[0])
	}
	id = rand.Text()
	s.fits[id], s.order = saved, append(s.order, id)
	return id, nil
}

func (s *shelf) get(id string) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	saved, found := s.fits[id]
	if !found {
		return nil, errNotFound
	}
	return saved, nil
}
