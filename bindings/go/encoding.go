//go:build cgo

package charthouse

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"time"
)

// encode writes a request. The library reads durations in seconds, where encoding/json writes nanoseconds.
func encode(request any) ([]byte, error) {
	text, err := json.Marshal(request)
	if own := new(Error); errors.As(err, &own) {
		return nil, own
	} else if err != nil {
		return nil, causedBy(ErrInvalidRequest, err)
	}
	keys := durationKeys(request)
	if len(keys) == 0 {
		return text, nil
	}
	var fields map[string]json.RawMessage
	if err := decode(text, &fields); err != nil {
		return nil, err
	}
	for _, key := range keys {
		if nanoseconds, found := fields[key]; found {
			fields[key] = json.RawMessage(string(nanoseconds) + "e-9")
		}
	}
	return encode(fields)
}

// durationKeys names the durations of a struct in its JSON, unless it writes that itself.
func durationKeys(request any) (keys []string) {
	value := reflect.Indirect(reflect.ValueOf(request))
	if _, writesItself := request.(json.Marshaler); writesItself || value.Kind() != reflect.Struct {
		return nil
	}
	for index := range value.NumField() {
		if value.Field(index).Type() == reflect.TypeFor[time.Duration]() {
			key, _, _ := strings.Cut(value.Type().Field(index).Tag.Get("json"), ",")
			keys = append(keys, key)
		}
	}
	return keys
}

// seconds is a duration as the library writes it.
type seconds time.Duration

func (s *seconds) UnmarshalJSON(text []byte) error {
	var count float64
	err := json.Unmarshal(text, &count)
	*s = seconds(count * float64(time.Second))
	return err
}
