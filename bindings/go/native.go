package charthouse

// #include "charthouse.h"
import "C"

import (
	"encoding/json"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// A handle owns something of the C library. It is freed once it is closed or unreachable, and no call is using it.
type handle[P any] struct {
	pointer P
	free    func(P)
	cleanup runtime.Cleanup
	// users counts the calls in progress, and one more until the handle is closed.
	users  atomic.Int64
	closed atomic.Bool
}

type (
	chartHandle  = handle[*C.CharthouseChart]
	resultHandle = handle[*C.CharthouseResult]
)

func own[P any](pointer P, free func(P)) *handle[P] {
	h := &handle[P]{pointer: pointer, free: free}
	h.users.Store(1)
	h.cleanup = runtime.AddCleanup(h, free, pointer)
	return h
}

// use makes a call of the C library on the handle. The caller frees the result, unless there is an error.
func (h *handle[P]) use(call func(P) *C.CharthouseResult) (result, error) {
	if !h.acquire() {
		return result{}, errClosed()
	}
	defer h.release()
	return checked(call(h.pointer))
}

func errClosed() error {
	return newError(ErrInvalidRequest, "the value is closed, or was not made by this package")
}

func (h *handle[P]) acquire() bool {
	for h != nil && !h.closed.Load() {
		if users := h.users.Load(); users > 0 && h.users.CompareAndSwap(users, users+1) {
			return true
		}
	}
	return false
}

func (h *handle[P]) release() {
	if h.users.Add(-1) == 0 {
		h.cleanup.Stop()
		h.free(h.pointer)
	}
}

func (h *handle[P]) close() {
	if h != nil && !h.closed.Swap(true) {
		h.release()
	}
}

// A result is what a successful call gave. Its methods keep and chart use it up, as reply does.
type result struct{ pointer *C.CharthouseResult }

func freeResult(pointer *C.CharthouseResult) { C.charthouse_result_free(pointer) }

func checked(pointer *C.CharthouseResult) (result, error) {
	var length C.size_t
	text := C.charthouse_result_error(pointer, &length)
	if text == nil {
		return result{pointer}, nil
	}
	defer freeResult(pointer)
	failure := new(Error)
	if err := decode(borrow(text, length), failure); err != nil {
		return result{}, err
	}
	return result{}, failure
}

func (r result) data() []byte {
	var length C.size_t
	data := C.charthouse_result_data(r.pointer, &length)
	return borrow(data, length)
}

func (r result) manifest() string { return string(r.data()) }

func (r result) keep() *resultHandle { return own(r.pointer, freeResult) }

func (r result) chart() *chartHandle {
	defer freeResult(r.pointer)
	return own(C.charthouse_result_chart(r.pointer), func(chart *C.CharthouseChart) { C.charthouse_chart_free(chart) })
}

// reply decodes what a call gave.
func reply[T any](r result, err error) (T, error) {
	var value T
	if err == nil {
		defer freeResult(r.pointer)
		err = decode(r.data(), &value)
	}
	return value, err
}

func decode(text []byte, into any) error {
	if err := json.Unmarshal(text, into); err != nil {
		return newError(ErrInternal, "cannot read the library's reply: "+err.Error())
	}
	return nil
}

func borrow(data *C.char, length C.size_t) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(data)), length)
}

func pointerTo(data []byte) *C.char { return (*C.char)(unsafe.Pointer(unsafe.SliceData(data))) }

func lengthOf(data []byte) C.size_t { return C.size_t(len(data)) }

func cString(text string) *C.char { return pointerTo([]byte(text + "\x00")) }

func callLibrary(method string, request, data []byte) (result, error) {
	name := cString(method)
	return checked(C.charthouse_call(name, pointerTo(request), lengthOf(request), pointerTo(data), lengthOf(data)))
}

func callChart(chart *chartHandle, method string, request []byte) (result, error) {
	return chart.use(func(pointer *C.CharthouseChart) *C.CharthouseResult {
		return C.charthouse_chart_call(pointer, cString(method), pointerTo(request), lengthOf(request))
	})
}

func callRendered(rendered *resultHandle, method string) (result, error) {
	return rendered.use(func(pointer *C.CharthouseResult) *C.CharthouseResult {
		return C.charthouse_result_call(pointer, cString(method), nil, 0)
	})
}

func loadPath(path, options []byte) (result, error) {
	return checked(C.charthouse_chart_load(pointerTo(path), lengthOf(path), pointerTo(options), lengthOf(options)))
}

func loadArchive(data, options []byte) (result, error) {
	return checked(C.charthouse_chart_from_archive(pointerTo(data), lengthOf(data), pointerTo(options), lengthOf(options)))
}

func loadFiles(files map[string][]byte, options []byte) (result, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pin := func(data []byte) *C.char {
		if len(data) == 0 {
			return nil
		}
		pinner.Pin(&data[0])
		return pointerTo(data)
	}
	list := make([]C.CharthouseFile, 0, len(files))
	for name, data := range files {
		path := []byte(name)
		list = append(list, C.CharthouseFile{
			path: pin(path), path_length: lengthOf(path), data: pin(data), data_length: lengthOf(data),
		})
	}
	count := C.size_t(len(list))
	return checked(C.charthouse_chart_from_files(unsafe.SliceData(list), count, pointerTo(options), lengthOf(options)))
}
