//go:build !cgo

package charthouse

// The compiler refuses the directive below, quotes it, and ends the sentence. That is the only error, as every other file
// imports "C" or has the constraint "cgo".

//go:cgo_required: build with CGO_ENABLED=1 and a C compiler, as calls to Charthouse are
