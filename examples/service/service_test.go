package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/latentgo/latent/store"
)

var soak = flag.Duration("soak", 0, "how long TestSoak runs; by default it is skipped")

var testLimits = limits{requests: 2, predictions: 1000, wait: time.Minute, time: time.Minute, body: 1 << 20, memory: 64 << 20, shelf: 1 << 20}

type client struct {
	*testing.T
	server *httptest.Server
}

func serve(t *testing.T, l limits) client {
	server := httptest.NewUnstartedServer(nil)
	server.Config = newServer(l)
	server.Start()
	t.Cleanup(server.Close)
	return client{t, server}
}

// do returns the status 0 if the connection failed.
func (c client) do(method, path, body string) (status int, answer []byte) {
	request, err := http.NewRequest(method, c.server.URL+path, strings.NewReader(body))
	if err != nil {
		c.Error(err)
		return 0, nil
	}
	response, err := c.server.Client().Do(request)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer response.Body.Close()
	answer, _ = io.ReadAll(response.Body)
	return response.StatusCode, answer
}

func fitPath(formula, family string) string {
	return "/fits?" + url.Values{"formula": {formula}, "family": {family}}.Encode()
}

// fit returns the path of a new fit.
func (c client) fit(formula, family, data string) string {
	status, answer := c.do("POST", fitPath(formula, family), data)
	var made struct{ ID string }
	if err := json.Unmarshal(answer, &made); err != nil || status != http.StatusCreated {
		c.Errorf("%s: status %d, %.300s", formula, status, answer)
	}
	return "/fits/" + made.ID
}

// counts returns rows with a mean near 20·exp(x/2).
func counts(seed uint64, rows int) string {
	rng, text := rand.New(rand.NewPCG(1, seed)), []byte("y,x,g,t\n")
	for t := range rows {
		x := rng.Float64()
		mean := 20 * math.Exp(x/2)
		text = fmt.Appendf(text, "%.0f,%v,g%d,%d\n", max(0, mean+math.Sqrt(mean)*rng.NormFloat64()), x, t%5, t)
	}
	return string(text)
}

func TestFitStoreAndPredict(t *testing.T) {
	c := serve(t, testLimits)
	path := c.fit("y ~ x + (1 | g)", "poisson", counts(1, 200))
	_, answer := c.do("POST", path+"/predictions", "x,g\n0,g1\n1,unseen\n")
	var rows []predicted
	if err := json.Unmarshal(answer, &rows); err != nil || len(rows) != 2 || math.Abs(float64(rows[0].Mean)-20) > 2 || math.Abs(float64(rows[1].Mean)-33) > 3 {
		t.Errorf("got %s", answer)
	}
	_, saved := c.do("GET", path, "")
	if fit, err := store.Decode(t.Context(), bytes.NewReader(saved), store.Options{}); err != nil || fit.Coding.Family != "poisson" {
		t.Errorf("the saved fit gave %v", err)
	}
}

// exchange is a request, and what its answer must have.
type exchange struct {
	path, body string
	status     int
	message    string
}

func badRequests(fitted string) []exchange {
	data := counts(2, 50)
	return []exchange{
		{fitPath("y ~ xx", ""), data, 400, "did you mean"},
		{fitPath("y ~ x", "poisson"), "y,x\n-1,1\n", 400, "row 1"},
		{fitPath("y ~ x", ""), "y,x\n\"1", 400, "never closes"},
		{fitPath("y ~ besag(t, graph='main.go')", ""), data, 400, "may not read files"},
		{fitPath("y ~ "+strings.Repeat("(", 1000), ""), data, 413, "nesting"},
		{fitPath("y ~ factor(t):factor(x)", ""), data, 413, "columns"},
		{fitPath("y ~ ar1(t)", ""), "y,t\n1,1\n2,2\n3,1e12\n", 413, "limit"},
		{fitPath("y ~ ar1(t)", ""), "y,t\n1,1\n2,2\n3,3e6\n", 413, "limit"},
		{fitPath("y ~ matern(x, t, max_edge=0.02)", ""), data, 413, "limit"},
		{fitPath("y ~ x", ""), "y,x\n" + strings.Repeat("1,1\n", 1<<18), 413, "too large"},
		{"/fits/none/predictions", data, 404, "no such fit"},
		{fitted + "/predictions", "z\n1\n", 400, "no column"},
		{fitted + "/predictions", "x,t\n1,1e12\n", 413, "limit"},
		{fitted + "/predictions", "x,t\n1,3e6\n", 413, "limit"},
		{fitted + "/predictions", counts(3, 1001), 413, "rows to predict"},
		{fitted + "/predictions?scale=log", data, 400, "scale"},
	}
}

func (c client) expect(r exchange) {
	if status, answer := c.do("POST", r.path, r.body); status != r.status || !strings.Contains(string(answer), r.message) {
		c.Errorf("%.80s: got %d, %.300s, want %d and %s", r.path, status, answer, r.status, r.message)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	c := serve(t, testLimits)
	for _, r := range badRequests(c.fit("y ~ x + ar1(t)", "poisson", counts(1, 30))) {
		c.expect(r)
	}
}

func TestSlowWorkIsCutOff(t *testing.T) {
	l := testLimits
	l.time = time.Nanosecond
	serve(t, l).expect(exchange{fitPath("y ~ x", ""), counts(1, 10), 504, "longer than the limit"})
}

func TestARequestWithoutATurnIsRefused(t *testing.T) {
	l := testLimits
	l.requests, l.wait = 0, time.Millisecond
	serve(t, l).expect(exchange{fitPath("y ~ x", ""), counts(1, 10), 503, "busy"})
}

func TestShelfDropsTheOldest(t *testing.T) {
	s := newShelf(10)
	var ids []string
	for range 3 {
		id, _ := s.put(make([]byte, 4))
		ids = append(ids, id)
	}
	_, oldest := s.get(ids[0])
	_, next := s.get(ids[1])
	if _, large := s.put(make([]byte, 11)); oldest == nil || next != nil || large == nil || s.size != 8 {
		t.Errorf("got %v, %v and %v with %d bytes", oldest, next, large, s.size)
	}
}

// TestSoak sends good and bad requests from several clients, and weighs the heap after each tenth of the time:
//
//	go test ./examples/service -run Soak -soak 5m -v
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("give -soak 5m")
	}
	c, formulas := serve(t, testLimits), []string{"y ~ x + (1 | g)", "y ~ x + rw2(t)", "y ~ g + ar1(t)", "y ~ (x | g)"}
	var heap []float64
	var goroutines []int
	for round := range uint64(10) {
		end := time.Now().Add(*soak / 10)
		var clients sync.WaitGroup
		var sent [4]int
		for k := range sent {
			clients.Go(func() {
				rng := rand.New(rand.NewPCG(round, uint64(k)))
				for ; time.Now().Before(end) && !t.Failed(); sent[k] += 10 {
					path := c.fit(formulas[rng.IntN(len(formulas))], []string{"poisson", "negbinomial", "gaussian"}[rng.IntN(3)], counts(rng.Uint64(), 5+rng.IntN(100)))
					bad := badRequests(c.fit("y ~ x + rw1(t)", "poisson", counts(rng.Uint64(), 10)))
					for range 4 {
						c.expect(exchange{path + "/predictions?scale=observation", counts(1, 5), 200, "Median"})
						c.expect(bad[rng.IntN(len(bad))])
					}
				}
			})
		}
		clients.Wait()
		c.server.Client().CloseIdleConnections()
		time.Sleep(100 * time.Millisecond) // for the server to see them close
		var memory runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&memory)
		heap, goroutines = append(heap, float64(memory.HeapAlloc)/1e6), append(goroutines, runtime.NumGoroutine())
		t.Logf("%d requests, %.2f MB live, %.0f MB from the system, %d goroutines", sent[0]+sent[1]+sent[2]+sent[3], heap[round], float64(memory.Sys)/1e6, goroutines[round])
	}
	if slices.Min(heap[7:]) > slices.Max(heap[:3])+1 || slices.Min(goroutines[7:]) > slices.Max(goroutines[:3]) {
		t.Errorf("the heap went through %.2f MB, and the goroutines through %v", heap, goroutines)
	}
}
