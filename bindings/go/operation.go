package charthouse

// #include "charthouse.h"
import "C"

import (
	"context"
	"errors"
)

type clusterHandle = handle[*C.CharthouseCluster]

func connect(options []byte) (*clusterHandle, error) {
	connected, err := checked(C.charthouse_cluster_connect(pointerTo(options), lengthOf(options)))
	if err != nil {
		return nil, err
	}
	defer freeResult(connected.pointer)
	free := func(cluster *C.CharthouseCluster) { C.charthouse_cluster_free(cluster) }
	return own(C.charthouse_result_cluster(connected.pointer), free), nil
}

// An operation is a method of a cluster, with its arguments. Its callbacks run on the goroutine that calls run.
type operation struct {
	method     string
	request    any
	chart      *Chart
	onEvent    func(Event)
	postRender func(string) (string, error)
}

func (o operation) start(cluster *clusterHandle) (*C.CharthouseOperation, error) {
	request, err := encodeWithSeconds(o.request)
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
	var chart *C.CharthouseChart
	if o.chart != nil {
		if !o.chart.handle.acquire() {
			return nil, errClosed()
		}
		defer o.chart.handle.release()
		chart = o.chart.handle.pointer
	}
	if !cluster.acquire() {
		return nil, errClosed()
	}
	defer cluster.release()
	method := cString(o.method)
	return C.charthouse_cluster_start(cluster.pointer, method, pointerTo(request), lengthOf(request), chart, flags), nil
}

func (o operation) run(ctx context.Context, cluster *clusterHandle) (result, error) {
	if err := ctx.Err(); err != nil {
		return result{}, causedBy(ErrCancelled, err)
	}
	pointer, err := o.start(cluster)
	if err != nil {
		return result{}, err
	}
	running := own(pointer, func(pointer *C.CharthouseOperation) { C.charthouse_operation_free(pointer) })
	// If a callback panics, this cancels the operation and waits for its record.
	defer running.close()
	defer context.AfterFunc(ctx, func() {
		if running.acquire() {
			defer running.release()
			C.charthouse_operation_cancel(pointer)
		}
	})()

	cause := o.follow(pointer)
	ended, err := checked(C.charthouse_operation_result(pointer))
	if failure := new(Error); errors.As(err, &failure) {
		if failure.cause = cause; failure.Code == ErrCancelled {
			failure.cause = ctx.Err()
		}
	}
	return ended, err
}

// follow runs the callbacks until the operation ends, and returns the post-renderer's error.
func (o operation) follow(pointer *C.CharthouseOperation) (cause error) {
	for {
		var message result
		switch C.charthouse_operation_next_event(pointer, -1, &message.pointer) {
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
		}
	}
}
