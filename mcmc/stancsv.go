package mcmc

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/latentgo/latent/internal/fault"
)

// WriteStanCSV writes the draws of one chain, counted from 0, in CmdStan's format, which has a file for
// each chain. Warm-up is left out.
//
// Names are put in Stan's form: b[2,3] becomes b.2.3, and any other character that a Stan name cannot
// have becomes an underscore.
func (r *Result) WriteStanCSV(w io.Writer, chain int) error {
	if chain < 0 || chain >= len(r.Chains) {
		return fault.Input("mcmc: there is no chain %d: they run from 0 to %d", chain, len(r.Chains)-1)
	}
	trace := r.Chains[chain].Trace
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, stanHeader, len(trace.Draws), chain+1, strings.Join(stanNames(r.Names), ","))
	var row []byte
	for i, t := range trace.Transitions {
		divergent := 0.0
		if t.Divergent {
			divergent = 1
		}
		row = row[:0]
		for _, values := range [][]float64{
			{t.LogProb, t.Accept, t.StepSize, float64(t.Depth), float64(t.Evaluations), divergent, t.Energy}, trace.Draws[i],
		} {
			for _, v := range values {
				row = append(strconv.AppendFloat(row, v, 'g', -1, 64), ',')
			}
		}
		row[len(row)-1] = '\n'
		out.Write(row) // Flush reports a failure
	}
	return out.Flush()
}

// stanHeader has the settings that readers need to count the rows, and the names of the columns.
const stanHeader = `# model = latent
# method = sample
#   sample
#     num_samples = %d
#     num_warmup = 0
#     save_warmup = 0
#     thin = 1
# id = %d
lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,%s
`

// stanNames returns distinct names that Stan's readers accept. None can be taken for a spreadsheet's
// formula, or for one of the sampler's columns, which end in two underscores.
func stanNames(names []string) []string {
	columns, taken := make([]string, len(names)), map[string]bool{}
	for j, name := range names {
		base, indices := splitIndices(name)
		base = strings.Trim(strings.Map(func(c rune) rune {
			if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' {
				return c
			}
			return '_'
		}, base), "_")
		if base == "" || base[0] <= '9' {
			base = "x" + base
		}
		for taken[base+indices] {
			base += "_" + strconv.Itoa(j+1)
		}
		columns[j] = base + indices
		taken[columns[j]] = true
	}
	return columns
}

// splitIndices turns b[2,3] into b and .2.3. A name without such indices, counted from 1, stays whole.
func splitIndices(name string) (base, indices string) {
	base, rest, _ := strings.Cut(name, "[")
	list, closed := strings.CutSuffix(rest, "]")
	if !closed {
		return name, ""
	}
	for field := range strings.SplitSeq(list, ",") {
		index, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || index < 1 {
			return name, ""
		}
		indices += "." + strconv.Itoa(index)
	}
	return base, indices
}
