package likelihood

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/latentgo/latent/internal/special"
)

// Binomial is the family of the number of successes Y in a known number of Trials.
type Binomial struct {
	Y, Trials []float64
	Link      Link // the default is Logit
}

// Bernoulli is the family of responses that are 0 or 1.
type Bernoulli struct {
	Y    []float64
	Link Link // the default is Logit
}

// Compile implements Family.
func (f Binomial) Compile() (*Likelihood, error) {
	data, err := readTrials(f.Y, f.Trials)
	if err != nil {
		return nil, err
	}
	return compileBinomial("binomial", data, f.Link)
}

// Compile implements Family.
func (f Bernoulli) Compile() (*Likelihood, error) {
	data, err := readResponses(f.Y, binary)
	if err != nil {
		return nil, err
	}
	return compileBinomial("bernoulli", newTrials(data, slices.Repeat([]float64{1}, len(f.Y))), f.Link)
}

// trials holds successes, as the responses, and failures.
type trials struct {
	responses
	total, failures []float64 // total may be NaN in a row without a response
}

func readTrials(y, total []float64) (trials, error) {
	data, err := readResponses(y, count)
	if err == nil {
		total, err = readColumn("Trials", total, data.observed, count)
	}
	if err != nil {
		return trials{}, err
	}
	for row, n := range total {
		if y[row] > n {
			return trials{}, &RowError{Input: "Y", Row: row + 1, Value: y[row], Want: fmt.Sprintf("at most the number of trials, %.0f", n)}
		}
	}
	return newTrials(data, total), nil
}

func newTrials(data responses, total []float64) trials {
	t := trials{data, total, make([]float64, len(total))}
	for row, n := range total {
		if data.observed[row] {
			t.failures[row] = n - data.y[row]
		}
	}
	return t
}

func (t trials) share(row int) float64 { return min((t.y[row]+0.5)/(t.total[row]+1), 1-1e-15) }

func compileBinomial(name string, data trials, link Link) (*Likelihood, error) {
	if err := new(Link).UnmarshalText([]byte(link.String())); err != nil {
		return nil, err
	}
	l := &binomialLaw{trials: data, link: link, logChoose: make([]float64, len(data.y))}
	for row, y := range data.y {
		l.logChoose[row] = special.LogChoose(y, data.failures[row])
	}
	l.large = rowsWhere(len(data.y), func(row int) bool { return min(data.y[row], data.failures[row]) > largeCount })
	return model{
		name: fmt.Sprintf("%s (%v)", name, link), spec: Spec{Name: name, Link: link}, responses: data.responses, logConcave: true,
		guess:  func(row int) float64 { return link.predictor(data.share(row)) },
		newLaw: func() law { return l },
	}.compile()
}

type binomialLaw struct {
	trials
	link      Link
	logChoose []float64
	large     []int
}

func (*binomialLaw) set([]float64) {}

func (l *binomialLaw) eval(first int, eta []float64, out Batch) {
	n := len(eta)
	y, failures, logChoose := l.y[first:][:n], l.failures[first:][:n], l.logChoose[first:][:n]
	switch l.link {
	case Logit:
		evalLogit(y, failures, logChoose, eta, out)
	case Probit:
		evalProbit(y, failures, logChoose, eta, out)
	case CLogLog:
		evalCLogLog(y, failures, logChoose, eta, out)
	}
	for _, row := range within(l.large, first, n) {
		if logit := l.link.logit(eta[row-first]); math.Abs(logit) < linearBeyond {
			out.LogProb[row-first] = largeBinomial(l.y[row], l.failures[row], logit)
		}
	}
}

func (*binomialLaw) meanForm() (MeanForm, float64) { return MeanOther, 0 }
func (l *binomialLaw) toMean(eta []float64)        { l.link.toChance(eta) }

func (l *binomialLaw) rand(row int, eta float64, rng *rand.Rand) float64 {
	return drawBinomial(l.total[row], special.Logistic(l.link.logit(eta)), rng)
}

func (l *binomialLaw) cdf(row int, eta float64) (below, upTo float64) {
	y, failures, logit := l.y[row], l.failures[row], l.link.logit(eta)
	if upTo = 1; failures > 0 {
		_, upTo = special.BetaCDF(y+1, failures, logit)
	}
	if y > 0 {
		_, below = special.BetaCDF(y, failures+1, logit)
	}
	return below, upTo
}
