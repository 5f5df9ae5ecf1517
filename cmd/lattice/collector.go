package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap of a command may grow to smallHeap before any collection, and is kept to largeHeap while it can be.
const (
	smallHeap = 32 << 20
	largeHeap = 200 << 20
)

// paceCollector suits a command, which keeps most of what it allocates until it ends:
// it collects seldom while the heap is small, and often once it is large.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	// The runtime reckons with no less than this.
	live := max(int(sample[0].Value.Uint64()), 4<<20)
	goal := min(max(2*live, smallHeap), largeHeap)
	debug.SetGCPercent(max(25, 100*(goal-live)/live))
	// The next collection finds this unreachable, and so sets the pace of the one after.
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{})
}
