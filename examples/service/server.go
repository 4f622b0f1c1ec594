package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/latentgo/latent/lgm"
)

type limits struct {
	requests    int           // served at once
	predictions int           // rows in a request
	wait, time  time.Duration // for a turn, and for the work
	// The bytes of a request's body, of its model, and of all stored fits.
	body, memory, shelf int64
}

type service struct {
	limits
	turns chan struct{}
	fits  *shelf
}

var (
	errBusy     = errors.New("the service is busy: try again")
	errScale    = fmt.Errorf("%w: the scale is response, link or observation", lgm.ErrInput)
	errNotFound = errors.New("there is no such fit: it may have made room for newer ones")
)

func newServer(l limits) *http.Server {
	s := &service{limits: l, turns: make(chan struct{}, l.requests), fits: newShelf(l.shelf)}
	mux := http.NewServeMux()
	mux.Handle("POST /fits", s.guard(s.fit))
	mux.Handle("GET /fits/{id}", s.guard(s.download))
	mux.Handle("POST /fits/{id}/predictions", s.guard(s.predict))
	return &http.Server{
		Handler:           http.NewCrossOriginProtection().Handler(mux), // web pages can reach loopback too
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       l.wait + l.time,
		WriteTimeout:      l.wait + l.time + 10*time.Second,
		IdleTimeout:       time.Minute,
	}
}

// guard gives a handler its turn and its limits, and answers for it if it fails.
func (s *service) guard(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case s.turns <- struct{}{}:
			defer func() { <-s.turns }()
		case <-time.After(s.wait):
			w.Header().Set("Retry-After", "1")
			fail(w, errBusy)
			return
		case <-r.Context().Done():
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), s.time)
		defer cancel()
		r = r.WithContext(ctx)
		r.Body = http.MaxBytesReader(w, r.Body, s.body)
		if err := handle(w, r); err != nil {
			fail(w, err)
		}
	}
}

// fail tells the kinds of error apart. Only those that the client can mend show their text.
func fail(w http.ResponseWriter, err error) {
	status, message := http.StatusInternalServerError, err.Error()
	switch {
	case errors.Is(err, errBusy):
		status = http.StatusServiceUnavailable
	case errors.Is(err, errNotFound):
		status = http.StatusNotFound
	case errors.Is(err, lgm.ErrLimit), errors.As(err, new(*http.MaxBytesError)):
		status = http.StatusRequestEntityTooLarge
	case errors.Is(err, lgm.ErrInput):
		status = http.StatusBadRequest
	case errors.Is(err, lgm.ErrConvergence):
		status = http.StatusUnprocessableEntity
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		status, message = http.StatusGatewayTimeout, "the work took longer than the limit"
	default:
		log.Printf("%q", message)
		message = "internal error"
	}
	reply(w, status, map[string]string{"error": message})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		log.Println(err)
	}
}
