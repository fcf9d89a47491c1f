package charthouse

// #include "charthouse.h"
import "C"

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
)

// BatchOptions say how [Chart.RenderMany] works.
type BatchOptions struct {
	// Threads is the most renders that run at once. By default it is GOMAXPROCS.
	Threads int
}

// A BatchResult is what one request of [Chart.RenderMany] gave: a render or an error.
type BatchResult struct {
	Rendered *Rendered
	Err      error
}

// RenderMany renders the chart once for each request, on all cores. The results are in the order of the requests, and
// a failure is the result of its request alone. options may be nil.
//
// If ctx ends first, RenderMany waits for the renders that have begun. It then returns the results together with an
// error that matches [ErrCancelled] and ctx.Err(), which is also the Err of each request that was left.
func (c *Chart) RenderMany(ctx context.Context, requests []RenderRequest, options *BatchOptions) ([]BatchResult, error) {
	threads := runtime.GOMAXPROCS(0)
	if options != nil && options.Threads < 0 {
		return nil, newError(ErrInvalidRequest, "Threads is negative")
	} else if options != nil && options.Threads > 0 {
		threads = options.Threads
	}
	results, texts := make([]BatchResult, len(requests)), make([][]byte, len(requests))
	forEach(len(requests), threads, func(index int) {
		if texts[index], results[index].Err = encode(&requests[index]); results[index].Err != nil {
			// This keeps the request's place, and the library refuses it at once.
			texts[index] = []byte("null")
		}
	})
	request := fmt.Appendf(nil, `{"threads":%d,"requests":[%s]}`, threads, bytes.Join(texts, []byte(",")))
	batch, err := renderMany(ctx, c.handle, request)
	if err != nil {
		return nil, err
	}
	defer freeResult(batch.pointer)
	forEach(len(requests), threads, func(index int) {
		if item := &results[index]; item.Err == nil {
			item.Rendered, item.Err = renderedFrom(checked(C.charthouse_result_item(batch.pointer, C.size_t(index))))
		}
	})
	for index := range results {
		if errors.Is(results[index].Err, ErrCancelled) && ctx.Err() != nil {
			err = causedBy(ErrCancelled, ctx.Err())
			results[index].Err = err
		}
	}
	return results, err
}

func renderMany(ctx context.Context, chart *chartHandle, request []byte) (result, error) {
	cancellation := own(C.charthouse_cancellation_new(), func(pointer *C.CharthouseCancellation) {
		C.charthouse_cancellation_free(pointer)
	})
	defer cancellation.close()
	cancel := func() {
		if cancellation.acquire() {
			defer cancellation.release()
			C.charthouse_cancellation_cancel(cancellation.pointer)
		}
	}
	defer context.AfterFunc(ctx, cancel)()
	// AfterFunc calls on another goroutine, which the first renders could outrun.
	if ctx.Err() != nil {
		cancel()
	}
	return chart.use(func(pointer *C.CharthouseChart) *C.CharthouseResult {
		return C.charthouse_chart_render_many(pointer, pointerTo(request), lengthOf(request), cancellation.pointer)
	})
}

// forEach shares Go's own part of a batch among goroutines, as one alone would leave the other cores waiting.
func forEach(count, threads int, work func(index int)) {
	var group sync.WaitGroup
	threads = min(threads, count, runtime.GOMAXPROCS(0))
	for part := range threads {
		group.Add(1)
		go func() {
			defer group.Done()
			for index := count * part / threads; index < count*(part+1)/threads; index++ {
				work(index)
			}
		}()
	}
	group.Wait()
}
