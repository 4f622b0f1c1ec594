package main

import (
	"os"
	"path/filepath"
)

// checkTarget refuses, before the work is done, a file that cannot be written or that holds the data.
func checkTarget(flag, path, data string) error {
	if path == "" {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return usagef("%s: there is no directory %s", flag, filepath.Dir(path))
	}
	target, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if source, err := os.Stat(data); err == nil && os.SameFile(source, target) {
		return usagef("%s would overwrite the data in %s: name another file", flag, data)
	}
	return nil
}

// checkTargetOfOneFit is checkTarget for a file that has no room for the fits of --by.
func (r *fitRun) checkTargetOfOneFit(flag, path string) error {
	if path != "" && r.by != "" {
		return usagef("%s describes one fit, and cannot go with --by", flag)
	}
	return checkTarget(flag, path, r.source)
}
