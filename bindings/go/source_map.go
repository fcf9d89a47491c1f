//go:build cgo

package charthouse

import "context"

// SourceMap renders the chart, and tells for each line which template line wrote it and which values it read.
func (c *Chart) SourceMap(ctx context.Context, request RenderRequest) (*SourceMap, error) {
	return ask[*SourceMap](ctx, c, "sourceMap", request)
}
