package marginal

// Summarizer fills the rows of a table of mixtures, without allocating once it has seen the largest of them.
// It is not safe for concurrent use: make one for each goroutine.
type Summarizer struct {
	levels  []level
	outline outline
	lookups []lookup
}

// NewSummarizer returns a Summarizer for quantiles at the given probabilities.
// Those within 0.0005 of 0 or 1 are far slower than the rest, and do allocate.
func NewSummarizer(probabilities []float64) *Summarizer {
	s := &Summarizer{levels: make([]level, len(probabilities))}
	for i, p := range probabilities {
		s.levels[i] = newLevel(p)
	}
	return s
}

// Mixture returns the mean and standard deviation, and sets a quantile for each probability, exactly as the
// components' [Mixture] would. It does not check them: one that is not finite makes the results NaN.
func (s *Summarizer) Mixture(components []Component, quantiles []float64) (mean, sd float64) {
	o := &s.outline
	if o.measure(components); o.method == bySearch && len(s.levels) > 0 {
		s.lookups = o.lookups(s.lookups, components)
	}
	for i := range s.levels {
		if l := &s.levels[i]; l.p >= farTail && l.p <= 1-farTail {
			quantiles[i] = o.quantile(l, s.lookups)
		} else {
			quantiles[i] = newMixture(components).Quantile(l.p)
		}
	}
	return o.mean, o.sd
}
