package charthouse

// #include "charthouse.h"
import "C"

import "sync"

// A goroutine holds a thread while it is in C. So operations wait in Go, and one goroutine waits in C for them all.
var news struct {
	sync.Mutex
	queue     *C.CharthouseQueue
	listeners map[C.uint64_t]chan<- struct{}
	lastTag   C.uint64_t
	isRelayed bool
}

// Even short calls of C take a thread each when many come at once, and Go never ends a thread.
var turns = make(chan struct{}, 2)

// How long the relay outlasts the last operation.
const relayPatienceMs = 50

// inTurn makes a call of C that does not block.
func inTurn[T any](call func() T) T {
	turns <- struct{}{}
	defer func() { <-turns }()
	return call()
}

// listen returns a channel that gets a value whenever the operation may have an event or has ended.
func listen(operation *C.CharthouseOperation) (bell <-chan struct{}, stop func()) {
	listener := make(chan struct{}, 1)
	news.Lock()
	defer news.Unlock()
	if news.queue == nil {
		news.queue, news.listeners = C.charthouse_queue_new(), map[C.uint64_t]chan<- struct{}{}
	}
	news.lastTag++
	tag := news.lastTag
	news.listeners[tag] = listener
	C.charthouse_queue_add(news.queue, operation, tag)
	if !news.isRelayed {
		news.isRelayed = true
		go relay(news.queue)
	}
	return listener, func() {
		news.Lock()
		defer news.Unlock()
		delete(news.listeners, tag)
	}
}

func relay(queue *C.CharthouseQueue) {
	for isNeeded := true; isNeeded; {
		var tag C.uint64_t
		C.charthouse_queue_next(queue, relayPatienceMs, &tag)
		news.Lock()
		select {
		case news.listeners[tag] <- struct{}{}:
		default:
		}
		isNeeded = len(news.listeners) > 0
		news.isRelayed = isNeeded
		news.Unlock()
	}
}
