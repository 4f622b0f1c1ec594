package programs

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/bench/internal/stan"
	"github.com/latentgo/latent/internal/testdata"
)

// Data returns the data block of a reference case's program.
func Data(c *testdata.Case) (stan.Data, error) {
	switch c.Name {
	case "ar1-counts", "sp500":
		y := c.Numbers("y")
		return stan.Data{"n": len(y), "y": y}, nil
	case "eight-schools":
		y := c.Numbers("y")
		return stan.Data{"n": len(y), "y": y, "sigma": c.Numbers("sigma")}, nil
	case "epil":
		return Epil(c).data(stan.Data{"y": c.Numbers("y")}), nil
	case "toenail":
		trt, time := c.Numbers("trt"), c.Numbers("time")
		return newDesign(c.Labels("patient"), trt, time, product(trt, time)).data(stan.Data{"y": c.Numbers("y")}), nil
	case "kidney":
		design := newDesign(c.Labels("id"), c.Numbers("age"), c.Numbers("female"))
		return design.data(stan.Data{"time": c.Numbers("time"), "status": c.Numbers("status")}), nil
	case "germany":
		return germany(c)
	}
	return nil, fmt.Errorf("programs: there is no Stan program for the case %s", c.Name)
}

// Design is the covariates of a regression with a random intercept.
type Design struct {
	Columns [][]float64 // the intercept's first
	Group   []int       // of each row, from 1
	Groups  int
}

// Epil returns the design of the case epil.
func Epil(c *testdata.Case) Design {
	base, trt := c.Numbers("lbase"), c.Numbers("trt")
	return newDesign(c.Labels("subject"), base, trt, c.Numbers("lage"), c.Numbers("v4"), product(base, trt))
}

func newDesign(labels []string, covariates ...[]float64) Design {
	ones := make([]float64, len(labels))
	floats.AddConst(1, ones)
	d := Design{Columns: append([][]float64{ones}, covariates...)}
	numbers := map[string]int{}
	for _, label := range labels {
		if numbers[label] == 0 {
			d.Groups++
			numbers[label] = d.Groups
		}
		d.Group = append(d.Group, numbers[label])
	}
	return d
}

// data adds the design to a data block.
func (d Design) data(block stan.Data) stan.Data {
	block["n"], block["k"], block["x"] = len(d.Group), len(d.Columns), Rows(d.Columns)
	block["groups"], block["group"] = d.Groups, d.Group
	return block
}

// Rows lays out a matrix as Stan reads it.
func Rows(columns [][]float64) [][]float64 {
	rows := make([][]float64, len(columns[0]))
	for _, column := range columns {
		for i, v := range column {
			rows[i] = append(rows[i], v)
		}
	}
	return rows
}

func product(a, b []float64) []float64 { return floats.MulTo(make([]float64, len(a)), a, b) }

// germany's rows are its regions, in order.
func germany(c *testdata.Case) (stan.Data, error) {
	file, err := c.Files.Open("germany.graph")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	g, err := readGraph(file)
	if err != nil {
		return nil, err
	}
	variance, err := g.typicalVariance()
	if err != nil {
		return nil, err
	}
	logExpected := c.Numbers("E")
	for i, expected := range logExpected {
		logExpected[i] = math.Log(expected)
	}
	return stan.Data{
		"n": g.nodes, "y": c.Numbers("y"), "log_expected": logExpected,
		"edges": len(g.from), "from": g.from, "to": g.to, "typical_variance": variance,
	}, nil
}
