//go:build cgo

package charthouse

import "context"

// A Chart is a loaded chart, with its subcharts. It never changes, and any number of goroutines may use it at once.
type Chart struct{ handle *chartHandle }

// Close frees the chart as soon as the calls in progress have ended; what it rendered stays usable. Without Close it
// is freed by the garbage collector, which does not see how large it is. The error is always nil.
func (c *Chart) Close() error {
	c.handle.close()
	return nil
}

// Metadata returns what Chart.yaml says.
func (c *Chart) Metadata() (Metadata, error) {
	return reply[Metadata](callChart(c.handle, "metadata", nil))
}

// DefaultValues returns the chart's own default values, without those of its subcharts.
func (c *Chart) DefaultValues() (Content, error) {
	return reply[Content](callChart(c.handle, "defaultValues", nil))
}

// DefaultValuesYAML returns the text of values.yaml, or "" if there is none.
func (c *Chart) DefaultValuesYAML() (string, error) {
	return reply[string](callChart(c.handle, "defaultValuesYaml", nil))
}

// Schema returns the text of values.schema.json, or "" if there is none.
func (c *Chart) Schema() (string, error) { return reply[string](callChart(c.handle, "schema", nil)) }

// Readme returns the text of the README, or "" if there is none.
func (c *Chart) Readme() (string, error) { return reply[string](callChart(c.handle, "readme", nil)) }

// Render renders the chart as "helm template" does.
//
// If ctx ends first, Render returns at once, with an error that matches [ErrCancelled] and ctx.Err(). The render itself
// runs to its end, which [Limits] bound.
func (c *Chart) Render(ctx context.Context, request RenderRequest) (*Rendered, error) {
	return untilDone(ctx, request, func(request []byte) (*Rendered, error) {
		return renderedFrom(callChart(c.handle, "render", request))
	})
}

// RenderFiles renders each template to text, without reading that as YAML. Partials and notes are left out.
func (c *Chart) RenderFiles(ctx context.Context, request RenderRequest) ([]RenderedFile, error) {
	return ask[[]RenderedFile](ctx, c, "renderFiles", request)
}

// ask calls a method of a chart that gives JSON.
func ask[T any](ctx context.Context, c *Chart, method string, request any) (T, error) {
	return untilDone(ctx, request, func(request []byte) (T, error) {
		return reply[T](callChart(c.handle, method, request))
	})
}

// untilDone waits for a call that cannot be interrupted, but no longer than ctx lasts.
func untilDone[T any](ctx context.Context, request any, call func([]byte) (T, error)) (T, error) {
	var none T
	if err := ctx.Err(); err != nil {
		return none, causedBy(ErrCancelled, err)
	}
	text, err := encode(request)
	if err != nil {
		return none, err
	}
	if ctx.Done() == nil {
		return call(text)
	}
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call(text)
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, causedBy(ErrCancelled, ctx.Err())
	}
}
