package main

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/internal/suggest"
)

// choice is a word that a flag takes, and what it stands for.
type choice[T any] struct {
	word  string
	value T
}

// choiceFlag declares a flag that takes one of a few words.
func choiceFlag[T any](flags *pflag.FlagSet, target *T, name, usage string, choices []choice[T]) {
	flags.Func(name, usage, func(word string) error {
		var words []string
		for _, c := range choices {
			if words = append(words, c.word); c.word == word {
				*target = c.value
				return nil
			}
		}
		return errors.New(suggest.Mend(word, "choices", words))
	})
}

// wordFlag is choiceFlag for words that stand for themselves. The first is the default.
func wordFlag(flags *pflag.FlagSet, target *string, name, usage string, words ...string) {
	var choices []choice[string]
	for _, word := range words {
		choices = append(choices, choice[string]{word, word})
	}
	*target = words[0]
	choiceFlag(flags, target, name, usage+": "+strings.Join(words, ", ")+" (default "+words[0]+")", choices)
}

// countFlag declares a flag that takes a whole number above zero, and is zero if it is not given.
func countFlag(flags *pflag.FlagSet, target *int, name, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target < 1 {
			return errors.New("give a whole number above zero")
		}
		return nil
	})
}

// probabilityFlag declares a flag that takes a number between 0 and 1, and is zero if it is not given.
func probabilityFlag(flags *pflag.FlagSet, target *float64, name, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		*target, err = parseProbability(text)
		return err
	})
}

func parseProbability(text string) (float64, error) {
	p, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(p > 0 && p < 1) {
		return 0, errors.New("a probability lies between 0 and 1, as 0.95 does")
	}
	return p, nil
}

// parseBytes reads a size such as 500MB or 8G, in powers of 1024.
func parseBytes(text string) (int64, error) {
	number := strings.TrimRight(text, "KMGTiBkmgtb ")
	unit := strings.TrimRight(strings.ToUpper(strings.TrimSpace(text[len(number):])), "IB")
	power, known := map[string]int{"K": 1, "M": 2, "G": 3, "T": 4}[unit]
	size, err := strconv.ParseFloat(number, 64)
	if size = math.Ldexp(size, 10*power); err != nil || !known || !(size >= 1 && size < 1<<62) {
		return 0, errors.New("give a size with its unit, such as 500MB or 8GB")
	}
	return int64(size), nil
}
