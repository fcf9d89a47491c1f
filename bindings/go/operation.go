package charthouse

// #include "charthouse.h"
import "C"

import (
	"context"
	"errors"
	"slices"
)

type (
	clusterHandle = handle[*C.CharthouseCluster]
	sourcesHandle = handle[*C.CharthouseSources]
)

func connect(options []byte) (*clusterHandle, error) {
	return clusterIn(C.charthouse_cluster_connect(pointerTo(options), lengthOf(options)))
}

func openInMemory(options []byte) (*clusterHandle, error) {
	return clusterIn(C.charthouse_cluster_in_memory(pointerTo(options), lengthOf(options)))
}

func clusterIn(pointer *C.CharthouseResult) (*clusterHandle, error) {
	connected, err := checked(pointer)
	if err != nil {
		return nil, err
	}
	defer freeResult(connected.pointer)
	free := func(cluster *C.CharthouseCluster) { C.charthouse_cluster_free(cluster) }
	return own(C.charthouse_result_cluster(connected.pointer), free), nil
}

func openSources(options []byte) (*sourcesHandle, error) {
	opened, err := checked(C.charthouse_sources_new(pointerTo(options), lengthOf(options)))
	if err != nil {
		return nil, err
	}
	defer freeResult(opened.pointer)
	free := func(sources *C.CharthouseSources) { C.charthouse_sources_free(sources) }
	return own(C.charthouse_result_sources(opened.pointer), free), nil
}

func (r result) archive() []byte {
	var length C.size_t
	data := C.charthouse_result_archive(r.pointer, &length)
	return slices.Clone(borrow(data, length))
}

// An owner is a clusterHandle, a sourcesHandle or a getting.
type owner interface {
	acquire() bool
	release()
}

// An operation is a method of an owner, with its arguments. Its callbacks run on the goroutine that calls run.
type operation struct {
	method     string
	request    any
	chart      *Chart
	onEvent    func(Event)
	postRender func(string) (string, error)
}

// A getting is a sourcesHandle whose operations may ask a Getter.
type getting struct {
	*sourcesHandle
	getter Getter
}

func (o operation) start(on owner) (*C.CharthouseOperation, error) {
	request, err := encode(o.request)
	if err != nil {
		return nil, err
	}
	var flags C.uint32_t
	if o.onEvent != nil {
		flags |= C.CHARTHOUSE_WANT_EVENTS
	}
	if o.postRender != nil {
		flags |= C.CHARTHOUSE_WANT_POST_RENDER
	}
	if sources, isGetting := on.(getting); isGetting {
		flags |= C.CHARTHOUSE_WANT_GET
		on = sources.sourcesHandle
	}
	var chart *C.CharthouseChart
	if o.chart != nil {
		if !o.chart.handle.acquire() {
			return nil, errClosed()
		}
		defer o.chart.handle.release()
		chart = o.chart.handle.pointer
	}
	if !on.acquire() {
		return nil, errClosed()
	}
	defer on.release()
	method, text, length := cString(o.method), pointerTo(request), lengthOf(request)
	return inTurn(func() *C.CharthouseOperation {
		if sources, isSources := on.(*sourcesHandle); isSources {
			return C.charthouse_sources_start(sources.pointer, method, text, length, chart, flags)
		}
		return C.charthouse_cluster_start(on.(*clusterHandle).pointer, method, text, length, chart, flags)
	}), nil
}

func (o operation) run(ctx context.Context, on owner) (result, error) {
	if err := ctx.Err(); err != nil {
		return result{}, causedBy(ErrCancelled, err)
	}
	pointer, err := o.start(on)
	if err != nil {
		return result{}, err
	}
	running := own(pointer, func(pointer *C.CharthouseOperation) { C.charthouse_operation_free(pointer) })
	// If a callback panics, this cancels the operation and waits for its record.
	defer running.close()
	defer context.AfterFunc(ctx, func() {
		if running.acquire() {
			defer running.release()
			inTurn(func() bool {
				C.charthouse_operation_cancel(pointer)
				return true
			})
		}
	})()

	sources, _ := on.(getting)
	cause := o.follow(pointer, sources.getter)
	ended, err := checked(inTurn(func() *C.CharthouseResult {
		defer running.close()
		return C.charthouse_operation_result(pointer)
	}))
	if failure := new(Error); errors.As(err, &failure) {
		if failure.cause = cause; failure.Code == ErrCancelled {
			failure.cause = ctx.Err()
		}
	}
	return ended, err
}

// follow runs the callbacks until the operation ends, and returns the post-renderer's or the getter's error.
func (o operation) follow(pointer *C.CharthouseOperation, getter Getter) (cause error) {
	bell, stop := listen(pointer)
	defer stop()
	for {
		var message result
		switch inTurn(func() int { return int(C.charthouse_operation_next_event(pointer, 0, &message.pointer)) }) {
		case C.CHARTHOUSE_NEXT_IDLE:
			<-bell
		case C.CHARTHOUSE_NEXT_ENDED:
			return cause
		case C.CHARTHOUSE_NEXT_EVENT:
			event, err := reply[Event](message, nil)
			if err != nil {
				event = Event{Type: EventWarning, Message: err.Error(), Diagnostic: &Diagnostic{Message: err.Error()}}
			}
			o.onEvent(event)
		case C.CHARTHOUSE_NEXT_POST_RENDER:
			manifest := message.manifest()
			freeResult(message.pointer)
			if manifest, cause = o.postRender(manifest); cause != nil {
				manifest = cause.Error()
			}
			answer := []byte(manifest)
			C.charthouse_operation_post_rendered(pointer, pointerTo(answer), lengthOf(answer), cause != nil)
		case C.CHARTHOUSE_NEXT_GET:
			question, err := reply[struct {
				URL    string
				Access Access
			}](message, nil)
			var answer []byte
			if err == nil {
				answer, err = getter(question.URL, question.Access)
			}
			if err != nil {
				cause, answer = err, []byte(err.Error())
			}
			C.charthouse_operation_got(pointer, pointerTo(answer), lengthOf(answer), err != nil)
		}
	}
}
