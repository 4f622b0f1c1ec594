package gmrf

import (
	"strings"
	"testing"

	"github.com/latentgo/latent/mesh"
)

func TestMeshAdvice(t *testing.T) {
	for fieldRange, want := range map[float64]string{0.1: "too coarse", 0.4: "", 1: "too tight"} {
		got := strings.Join(meshAdvice(mesh.Coverage{Edge: 0.05, Margin: 0.3}, fieldRange), "")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("at range %v: got %q, want %q", fieldRange, got, want)
		}
	}
}
