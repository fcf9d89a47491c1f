//go:build cgo

package charthouse

import (
	"encoding/json"
	"unicode/utf8"
)

// Values is one layer of values. Later layers win.
type Values struct {
	kind    string
	content any
}

type yamlLayer struct {
	Text string `json:"text"`
	Name string `json:"name,omitempty"`
}

// Map is a layer from a map or a struct, as encoding/json writes it. It behaves as a values file would: every number
// is a float, and nil deletes a default.
func Map(values any) Values { return Values{"map", values} }

// YAML is a layer from the text of a values file.
func YAML(text string) Values { return NamedYAML("", text) }

// NamedYAML is as [YAML], with the name that diagnostics give the text.
func NamedYAML(name, text string) Values { return Values{"yaml", yamlLayer{text, name}} }

// File is Helm's --values: the path of a values file.
func File(path string) Values { return Values{"file", path} }

// Set is Helm's --set: "a.b=1,list={x,y}".
func Set(text string) Values { return Values{"set", text} }

// SetString is Helm's --set-string: as [Set], but every value is a string.
func SetString(text string) Values { return Values{"setString", text} }

// SetJSON is Helm's --set-json: "a.b=[1,2]", or a whole JSON object.
func SetJSON(text string) Values { return Values{"setJson", text} }

// SetFile is Helm's --set-file: "key=path".
func SetFile(text string) Values { return Values{"setFile", text} }

// SetLiteral is Helm's --set-literal: one "key=value", with no escapes in the value.
func SetLiteral(text string) Values { return Values{"setLiteral", text} }

// MarshalJSON writes the layer as the library reads it. The zero layer is an empty map.
func (v Values) MarshalJSON() ([]byte, error) {
	text, _ := v.content.(string)
	if layer, isYAML := v.content.(yamlLayer); isYAML {
		text = layer.Text
	}
	// encoding/json would change such bytes without a word.
	if !utf8.ValidString(text) {
		return nil, newError(ErrInvalidValues, "a layer of values is not UTF-8")
	}
	content, err := json.Marshal(v.content)
	if err != nil {
		return nil, causedBy(ErrInvalidValues, err)
	}
	if string(content) == "null" {
		return []byte(`{"map":{}}`), nil
	}
	return []byte(`{"` + v.kind + `":` + string(content) + `}`), nil
}

// String shows the kind of layer and no content, which may be secret.
func (v Values) String() string { return "Values(" + v.kind + ")" }
