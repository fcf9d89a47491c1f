//go:build unix

package charthouse_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"charthouse"
)

func TestABatchGivesWhatSingleRendersGive(t *testing.T) {
	chart := chartOf(`a: {{ required "no a" .Values.a }}`)
	var requests []charthouse.RenderRequest
	for number := range 100 {
		requests = append(requests, with(charthouse.Set(fmt.Sprint("a=", number))))
	}
	requests[3], requests[7] = with(), with(charthouse.Map(make(chan int)))
	for _, options := range []*charthouse.BatchOptions{nil, {Threads: 1}, {Threads: 1000}} {
		results := must(chart.RenderMany(t.Context(), requests, options))
		equal(t, len(results), len(requests))
		failsWith(t, results[3].Err, charthouse.ErrChartRefused)
		failsWith(t, results[7].Err, charthouse.ErrInvalidValues)
		for index, result := range results {
			if index != 3 && index != 7 {
				equal(t, result.Rendered.Manifest(), must(chart.Render(t.Context(), requests[index])).Manifest())
			}
		}
		equal(t, must(results[99].Rendered.Objects())[0].Content["a"], int64(99))
	}
	equal(t, len(must(chart.RenderMany(t.Context(), nil, nil))), 0)
}

func TestABatchFailsAsAWholeOnlyForItsOwnMistakes(t *testing.T) {
	chart := chartOf("a: 1")
	_, err := chart.RenderMany(t.Context(), nil, &charthouse.BatchOptions{Threads: -1})
	failsWith(t, err, charthouse.ErrInvalidRequest)
	chart.Close()
	_, err = chart.RenderMany(t.Context(), nil, nil)
	failsWith(t, err, charthouse.ErrInvalidRequest)
}

// The first render reads a pipe, so the context ends while that one runs.
func TestACancelledBatchKeepsWhatHasBegun(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "values")
	equal(t, syscall.Mkfifo(pipe, 0o600), nil)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		writer := must(os.OpenFile(pipe, os.O_WRONLY, 0))
		defer writer.Close()
		cancel()
		must(writer.WriteString("a: 1"))
	}()
	requests := slices.Repeat([]charthouse.RenderRequest{with()}, 5000)
	requests[0] = with(charthouse.File(pipe))
	chart := chartOf("{{ range until 100000 }}{{ end }}a: {{ .Values.a }}")
	results, err := chart.RenderMany(ctx, requests, &charthouse.BatchOptions{Threads: 1})
	failsWith(t, err, charthouse.ErrCancelled)
	failsWith(t, err, context.Canceled)
	equal(t, must(results[0].Rendered.Objects())[0].Content["a"], int64(1))
	failsWith(t, results[len(results)-1].Err, context.Canceled)

	results, err = chart.RenderMany(ctx, requests[1:2], nil)
	failsWith(t, err, context.Canceled)
	failsWith(t, results[0].Err, charthouse.ErrCancelled)
}
