package mcmc

import (
	"cmp"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/fault"
)

// NoWarmup, as Options.Warmup, asks for none.
const NoWarmup = -1

const maxChains = 1 << 16

// Options say how chains are run. The zero value gives 4 chains of 1,000 + 1,000 transitions.
// The draws depend on the seed, and never on the number of threads.
type Options struct {
	Chains     int  // the default is 4, and the limit 65,536
	Warmup     int  // transitions of each chain spent on tuning; the default is 1,000
	Draws      int  // draws kept from each chain; the default is 1,000
	Thin       int  // transitions for each draw kept; the default is 1
	KeepWarmup bool // store the warm-up too, in Chain.Warmup

	// Start holds the first position of each chain, or one for all. By default each coordinate is
	// uniform between -2 and 2, drawn again if the target fails there.
	Start [][]float64
	// Names are those of the elements of a draw. The default is x[1], x[2], …
	Names []string

	Seed   uint64
	Source rand.Source // if not nil, it seeds the chains in place of Seed

	Threads     int   // chains run at once; the default is GOMAXPROCS
	MemoryLimit int64 // a run whose draws need more memory is refused; the default is 4 GiB

	// Progress, if not nil, is called after each transition, by one chain at a time, with the number
	// done and the total over all chains, warm-up included.
	Progress func(done, total int)
}

// resolved checks the options and fills in the defaults.
func (s Options) resolved() (Options, error) {
	for _, field := range []struct {
		name         string
		value, least int64
	}{
		{"Chains", int64(s.Chains), 0}, {"Warmup", int64(s.Warmup), NoWarmup}, {"Draws", int64(s.Draws), 0},
		{"Thin", int64(s.Thin), 0}, {"MemoryLimit", s.MemoryLimit, 0},
	} {
		if field.value < field.least {
			return s, fault.Input("mcmc: %s is %d: give a positive number, or zero for the default", field.name, field.value)
		}
	}
	s.Chains, s.Draws, s.Thin = cmp.Or(s.Chains, 4), cmp.Or(s.Draws, 1000), cmp.Or(s.Thin, 1)
	s.Warmup, s.MemoryLimit = max(cmp.Or(s.Warmup, 1000), 0), cmp.Or(s.MemoryLimit, 4<<30)
	if s.Chains > maxChains {
		return s, &fault.LimitError{What: "chains", Need: float64(s.Chains), Limit: maxChains, Mend: "run fewer and longer ones"}
	}
	if len(s.Start) > 1 && len(s.Start) != s.Chains {
		return s, fault.Input("mcmc: Start has %d positions for %d chains: give one for each, or one for all", len(s.Start), s.Chains)
	}
	return s, s.checkMemory(1)
}

// checkMemory refuses a run whose draws, of the given length, would not fit.
func (s Options) checkMemory(width int) error {
	const overhead = 104 // a Transition and a slice header
	stored := float64(s.Draws)
	if s.KeepWarmup {
		stored += float64(s.Warmup)
	}
	if need := float64(s.Chains) * stored * float64(8*width+overhead); need > float64(s.MemoryLimit) {
		return &fault.LimitError{What: "bytes of memory for the draws", Need: need, Limit: float64(s.MemoryLimit),
			Mend: "keep fewer draws, with Thin if need be, or raise MemoryLimit"}
	}
	return nil
}

// setups gives each chain its start and a random stream of its own.
func (s Options) setups() []Setup {
	source := s.Source
	if source == nil {
		source = rand.NewPCG(s.Seed, 0x6d636d63)
	}
	setups := make([]Setup, s.Chains)
	for i := range setups {
		setups[i] = Setup{Chain: i, Warmup: s.Warmup, Rand: rand.New(rand.NewPCG(source.Uint64(), source.Uint64()))}
		if len(s.Start) > 0 {
			setups[i].start = append([]float64{}, s.Start[i%len(s.Start)]...) // not nil, even if empty
		}
	}
	return setups
}
