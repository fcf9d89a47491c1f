//go:build cgo

package charthouse

import (
	"encoding/json"
	"slices"
)

// Lookup has the Kubernetes objects that lookup finds: maps, structs, or each an [Object].
type Lookup []any

// MarshalJSON writes the objects as the library reads them.
func (l Lookup) MarshalJSON() ([]byte, error) {
	objects := slices.Clone([]any(l))
	for index, item := range objects {
		if object, isObject := item.(interface{ content() Content }); isObject {
			objects[index] = object.content()
		}
	}
	return json.Marshal(objects)
}
