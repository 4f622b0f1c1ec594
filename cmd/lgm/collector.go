package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The collector lets garbage grow to garbageBytes, or to leastPercent of the live heap if that is more.
// So a small fit never collects, and a large one stays near its live size.
const (
	garbageBytes = 24 << 20
	leastPercent = 30
	smallestHeap = 4 << 20 // the runtime scales this floor by the percentage too
)

func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		pace(smallestHeap)
	}
}

// pace sets the collector for a live heap of the given size, and again after each collection.
func pace(live uint64) {
	debug.SetGCPercent(int(max(leastPercent, 100*garbageBytes/max(live, smallestHeap))))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
