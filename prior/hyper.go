package prior

// Domain is the kind of value that a hyperparameter takes. It fixes the working scale,
// on which fields and families receive the value and differentiate.
type Domain int

const (
	Real        Domain = iota // any number; works as itself
	Scale                     // a standard deviation; works as log sd; its prior may be on the precision
	Positive                  // works as its logarithm
	Correlation               // between -1 and 1; works as atanh ρ
	Proportion                // between 0 and 1; works as its logit
)

// Hyper declares a hyperparameter of a field or a family.
type Hyper struct {
	Name   string // within its term, such as "sd" or "rho"
	Domain Domain
	Prior  Prior // never nil: the field or family has put its default in
}
