//go:build !purego

package kernel

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// onEachSet runs a test on the portable twins and on each instruction set of this processor.
func onEachSet(t *testing.T, test func(t *testing.T)) {
	avx2, avx512 := hasAVX2, hasAVX512
	defer func() { hasAVX2, hasAVX512 = avx2, avx512 }()
	t.Run(Instructions(), test)
	if avx512 {
		hasAVX512 = false
		t.Run(Instructions(), test)
	}
	if avx2 {
		hasAVX2 = false
		t.Run(Instructions(), test)
	}
}

// The generator falls back on registers 16 to 31 without a word, and only AVX-512 has them.
func TestAVX2NeedsNoAVX512(t *testing.T) {
	text, err := os.ReadFile("dense_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	newer := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|Z\d+|K\d)\b`)
	for _, function := range strings.Split(string(text), "TEXT ·")[1:] {
		if name, body, _ := strings.Cut(function, "("); strings.HasSuffix(name, "AVX2") && newer.MatchString(body) {
			t.Errorf("%s uses %s", name, newer.FindString(body))
		}
	}
}
