package gmrf

import "math"

// autoregression is the Precision of AR. With the filter a = (1, -φ₁, …, -φₚ), zero beyond p, the formula of
// Gohberg and Semencul gives the entry d places below the diagonal in column j as
//
//	sd² Q[j+d, j] = Σ aₖaₖ₊d over k from 0 to j, less the same sum over k from n-j-d to n-d.
//
// All columns but the first and last few are alike.
type autoregression struct {
	n, order  int
	marginal  bool        // the scale is the series' standard deviation, not the innovations'
	pacf      []float64   // from index 1
	filters   [][]float64 // the filter of each order, by Durbin and Levinson's recursion
	precision float64
	inner     []float64 // a column far from the ends, or its adjoint
	pulled    []float64 // the adjoint of the filter
}

func newAutoregression(n, order int, marginal bool) *autoregression {
	p := &autoregression{n: n, order: order, marginal: marginal}
	p.pacf, p.inner, p.pulled = make([]float64, order+1), make([]float64, order+1), make([]float64, order+1)
	for k := range order + 1 {
		p.filters = append(p.filters, make([]float64, k+1))
		p.filters[k][0] = 1
	}
	return p
}

// isInner reports whether column j is too far from both ends to feel them.
func (p *autoregression) isInner(j int) bool { return j >= p.order && j < p.n-p.order }

// limits returns the ends of the sums for an entry: k below head counts once, and k from tail on counts negatively.
func (p *autoregression) limits(j, d int) (head, tail int) {
	return min(j, p.order-d) + 1, p.n - j - d
}

func (p *autoregression) entry(j, d int) float64 {
	a := p.filters[p.order]
	head, tail := p.limits(j, d)
	sum := 0.0
	for k := range min(head, tail) {
		sum += a[k] * a[k+d]
	}
	for k := max(head, tail); k+d <= p.order; k++ {
		sum -= a[k] * a[k+d]
	}
	return p.precision * sum
}

// pull adds the derivative of weight·entry(j, d) in the filter to pulled.
func (p *autoregression) pull(j, d int, weight float64) {
	a := p.filters[p.order]
	head, tail := p.limits(j, d)
	for k := 0; k+d <= p.order; k++ {
		w := weight * p.precision
		if k >= max(head, tail) {
			w = -w
		} else if k >= min(head, tail) {
			continue
		}
		p.pulled[k] += w * a[k+d]
		p.pulled[k+d] += w * a[k]
	}
}

func (p *autoregression) Fill(working, values []float64) (float64, error) {
	logPrecision, logDet := -2*working[0], 0.0
	for k := 1; k <= p.order; k++ {
		p.pacf[k] = math.Tanh(working[k])
		previous, a := p.filters[k-1], p.filters[k]
		for i := 1; i < k; i++ {
			a[i] = previous[i] - p.pacf[k]*previous[k-i]
		}
		a[k] = -p.pacf[k]
		unexplained := logSech2(working[k])
		if logDet += float64(k) * unexplained; p.marginal {
			logPrecision -= unexplained
		}
	}
	p.precision = math.Exp(logPrecision)
	for d := range p.inner {
		p.inner[d] = p.entry(p.order, d)
	}
	e := 0
	for j := range p.n {
		if p.isInner(j) {
			for _, value := range p.inner {
				values[e] = value
				e++
			}
			continue
		}
		for d := 0; d <= p.order && j+d < p.n; d++ {
			values[e] = p.entry(j, d)
			e++
		}
	}
	return logDet + float64(p.n)*logPrecision, nil
}

func (p *autoregression) Pullback(working, adjoint, gradient []float64) {
	clear(p.inner)
	clear(p.pulled)
	e := 0
	for j := range p.n {
		if p.isInner(j) {
			for d := range p.inner {
				p.inner[d] += adjoint[e]
				e++
			}
			continue
		}
		for d := 0; d <= p.order && j+d < p.n; d++ {
			p.pull(j, d, adjoint[e])
			e++
		}
	}
	for d, weight := range p.inner {
		p.pull(p.order, d, weight)
	}
	// The values are quadratic in the filter, so Σ adjoint·values is half of filter·pulled.
	byLogPrecision := float64(p.n) / 2
	for k, a := range p.filters[p.order] {
		byLogPrecision += a * p.pulled[k] / 2
	}
	gradient[0] = -2 * byLogPrecision
	for k := p.order; k >= 1; k-- {
		byPACF := -p.pulled[k]
		for i := 1; i < k; i++ {
			byPACF -= p.pulled[i] * p.filters[k-1][k-i]
		}
		for i := 1; 2*i <= k; i++ {
			low, high := p.pulled[i], p.pulled[k-i]
			p.pulled[i], p.pulled[k-i] = low-p.pacf[k]*high, high-p.pacf[k]*low
		}
		cosh := math.Cosh(working[k])
		if gradient[k] = byPACF/(cosh*cosh) - float64(k)*p.pacf[k]; p.marginal {
			gradient[k] += 2 * p.pacf[k] * byLogPrecision
		}
	}
}
