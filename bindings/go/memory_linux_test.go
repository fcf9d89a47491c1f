// The race detector keeps about 1.5 kB of its own for each render.

//go:build !race

package charthouse_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"charthouse"
)

func residentBytes() int {
	var size, resident int
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &size, &resident))
	return resident * os.Getpagesize()
}

// Each render holds 40 kB outside Go's heap, so keeping the whole ones would take 300 MB and the partial ones 120.
// Those that await the collector take up to 30.
func TestMemoryIsFlatWithoutClosing(t *testing.T) {
	chart := chartOf("#"+strings.Repeat("x", 20_000)+"\na: {{ required \"no a\" .Values.a }}", "templates/small.yaml", "a: 1")
	whole, failing, part := with(charthouse.Set("a=1")), with(), with(charthouse.Set("a=1"))
	part.ShowOnly = []string{"templates/small.yaml"}
	render := func(count int, requests ...charthouse.RenderRequest) {
		for index := range count {
			request := requests[index%len(requests)]
			_, err := chart.Render(t.Context(), request)
			equal(t, err == nil, len(request.Values) > 0)
		}
	}
	render(1000, whole, failing)
	before := residentBytes()
	render(10_000, whole, whole, whole, failing)
	render(3000, part)
	if growth := residentBytes() - before; growth > 64<<20 {
		t.Errorf("grew by %d MB", growth>>20)
	}
}
