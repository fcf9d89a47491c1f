//go:build cgo

package charthouse

import (
	"bytes"
	"encoding/json"
)

// Rendered is a rendered chart. It needs no closing. Objects are parsed at each call that asks for them, as that costs
// more than rendering them.
type Rendered struct {
	manifest string
	handle   *resultHandle
}

func renderedFrom(r result, err error) (*Rendered, error) {
	if err != nil {
		return nil, err
	}
	return &Rendered{r.manifest(), r.keep()}, nil
}

// Manifest returns what "helm template" prints, hooks included.
func (r *Rendered) Manifest() string { return r.manifest }

// Objects returns the release's objects, in install order. Hooks and CRDs are not among them.
func (r *Rendered) Objects() ([]Object, error) {
	return reply[[]Object](callRendered(r.handle, "objects"))
}

// Hooks returns the hooks, in the manifest's order.
func (r *Rendered) Hooks() ([]Hook, error) { return reply[[]Hook](callRendered(r.handle, "hooks")) }

// CRDs returns the objects in crds/ of the chart and its enabled subcharts.
func (r *Rendered) CRDs() ([]Object, error) { return reply[[]Object](callRendered(r.handle, "crds")) }

// Checksum returns the SHA-256 of the manifest, as "sha256:" and 64 hexadecimal digits.
func (r *Rendered) Checksum() string { return field[string](r, "checksum") }

// Notes returns the rendered NOTES.txt.
func (r *Rendered) Notes() string { return field[string](r, "notes") }

// Warnings returns what Helm would have warned of.
func (r *Rendered) Warnings() []Diagnostic { return field[[]Diagnostic](r, "warnings") }

// String shows no content, which may be secret.
func (r *Rendered) String() string { return "Rendered(" + r.Checksum() + ")" }

// field calls a method that fails only on the zero Rendered, whose parts are zero too.
func field[T any](r *Rendered, method string) T {
	value, _ := reply[T](callRendered(r.handle, method))
	return value
}

func (o Object) content() Content { return o.Content }

// Content is a map in the form that Kubernetes' unstructured package expects: whole numbers are int64, other numbers
// float64, and the maps within it map[string]any.
type Content map[string]any

// UnmarshalJSON reads a JSON object without rounding its whole numbers.
func (c *Content) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode((*map[string]any)(c))
	typeNumbers(map[string]any(*c))
	return err
}

func typeNumbers(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = typeNumbers(item)
		}
	case []any:
		for index, item := range value {
			value[index] = typeNumbers(item)
		}
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		// Out of range, this is an infinity.
		fraction, _ := value.Float64()
		return fraction
	}
	return value
}

// ParseObjects reads YAML or JSON documents as Kubernetes objects, such as those for [RenderRequest.Lookup]. The
// objects and any error call the text source.
func ParseObjects(source string, text []byte) ([]Object, error) {
	request, err := encode(map[string]string{"source": source})
	if err != nil {
		return nil, err
	}
	return reply[[]Object](callLibrary("parseObjects", request, text))
}
