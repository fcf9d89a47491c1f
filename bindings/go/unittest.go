//go:build cgo

package charthouse

import "context"

// UnitTest runs the chart's helm-unittest suites, and stores new snapshots. Failures are in the result: an error means
// that the request itself is at fault.
func (c *Chart) UnitTest(ctx context.Context, request UnitTestRequest) (*UnitTestResult, error) {
	return ask[*UnitTestResult](ctx, c, "unitTest", request)
}
