package suggest

import "testing"

func TestMend(t *testing.T) {
	choices := []string{"poisson", "gaussian", "x1"}
	for word, want := range map[string]string{
		"poison":   `did you mean "poisson"?`,
		"Guassian": `did you mean "gaussian"?`,
		"x2":       `did you mean "x1"?`,
		"z":        "the names are poisson, gaussian, x1",
	} {
		if got := Mend(word, "names", choices); got != want {
			t.Errorf("%s: got %s, want %s", word, got, want)
		}
	}
}
