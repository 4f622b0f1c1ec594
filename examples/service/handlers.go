package main

import (
	"bytes"
	"net/http"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/store"
	"github.com/latentgo/latent/table"
)

type fitReply struct {
	ID      string
	Summary store.Summary
	// DataWarnings are doubts about the table. Those about the fit are in the Summary.
	DataWarnings []string
}

func (s *service) fit(w http.ResponseWriter, r *http.Request) error {
	ctx, query := r.Context(), r.URL.Query()
	data, err := table.ReadCSV(r.Body, table.Options{})
	if err != nil {
		return err
	}
	// Spec.Files stays nil, so the formula can read no file.
	design, err := formula.Build(ctx, formula.Spec{Formula: query.Get("formula"), Family: query.Get("family"), MemoryLimit: s.memory / 4}, data)
	if err != nil {
		return err
	}
	// With half the time as its budget, the engine gives its best answer and a warning before it is cut off.
	engine := lgm.Auto{Budget: float64(s.time.Nanoseconds()) / 2}
	posterior, err := lgm.Fit(ctx, design.Model, lgm.Options{Engine: engine, Threads: 1, MemoryLimit: s.memory})
	if err != nil {
		return err
	}
	fit, err := store.New(ctx, posterior, design.Coding)
	if err != nil {
		return err
	}
	var saved bytes.Buffer
	if err := fit.Encode(&saved); err != nil {
		return err
	}
	id, err := s.fits.put(bytes.Clone(saved.Bytes()))
	if err == nil {
		reply(w, http.StatusCreated, fitReply{id, fit.Summary, design.Warnings})
	}
	return err
}

func (s *service) download(w http.ResponseWriter, r *http.Request) error {
	saved, err := s.fits.get(r.PathValue("id"))
	if err == nil {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Write(saved) // a client that has gone needs no answer
	}
	return err
}

// predicted has the central 95% of a row between Lower and Upper.
type predicted struct{ Mean, StdDev, Lower, Median, Upper store.Number }

func (s *service) predict(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	scale, known := map[string]lgm.Scale{"": lgm.Response, "response": lgm.Response, "link": lgm.Link, "observation": lgm.Observation}[r.URL.Query().Get("scale")]
	if !known {
		return errScale
	}
	saved, err := s.fits.get(r.PathValue("id"))
	if err != nil {
		return err
	}
	data, err := table.ReadCSV(r.Body, table.Options{})
	if err != nil {
		return err
	}
	if data.Len() > s.predictions {
		return &lgm.LimitError{What: "rows to predict", Need: float64(data.Len()), Limit: float64(s.predictions)}
	}
	fit, err := store.Decode(ctx, bytes.NewReader(saved), store.Options{MemoryLimit: s.memory})
	if err != nil {
		return err
	}
	fit.Coding.MemoryLimit = s.memory / 4
	prediction, err := fit.PredictTable(ctx, data, lgm.PredictOptions{Scale: scale, Threads: 1})
	if err != nil {
		return err
	}
	estimates, err := prediction.Summary(ctx, []float64{0.025, 0.5, 0.975})
	if err != nil {
		return err
	}
	rows := make([]predicted, len(estimates))
	for i, e := range estimates {
		rows[i] = predicted{store.Number(e.Mean), store.Number(e.StdDev), store.Number(e.Quantiles[0]), store.Number(e.Quantiles[1]), store.Number(e.Quantiles[2])}
	}
	reply(w, http.StatusOK, rows)
	return nil
}
