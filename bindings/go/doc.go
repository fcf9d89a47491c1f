//go:build cgo

// Package charthouse renders Helm charts in process, byte for byte as Helm 4.3.3 does.
//
// Load a [Chart] once, then render it any number of times, from any number of goroutines:
//
//	chart, err := charthouse.Load("hello.tgz", nil)
//	...
//	rendered, err := chart.Render(ctx, charthouse.RenderRequest{Name: "web"})
//	...
//	fmt.Print(rendered.Manifest())
//
// Failures are of type [*Error], and [errors.Is] matches them with their [ErrorCode].
package charthouse

// HelmVersion is the version of Helm whose output Charthouse matches.
const HelmVersion = "4.3.3"

// Version returns the version of Charthouse.
func Version() string {
	versions, _ := reply[map[string]string](callLibrary("version", nil, nil))
	return versions["version"]
}
