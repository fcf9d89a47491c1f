package charthouse

import (
	"encoding/json"
	"time"
)

// An EventType says what an [Event] reports, and so which of its fields are set.
type EventType string

// The types of event, with their fields. Later versions may add more.
const (
	EventPhaseStarted EventType = "phase_started" // Phase
	EventPhaseEnded   EventType = "phase_ended"   // Phase, Duration
	EventChange       EventType = "change"        // Object, Action, Error
	EventWaiting      EventType = "waiting"       // Object, Message
	EventReady        EventType = "ready"         // Object
	EventHookStarted  EventType = "hook_started"  // Object, Event
	EventHookEnded    EventType = "hook_ended"    // Object, Event, Succeeded, Duration
	EventLog          EventType = "log"           // Object, Container, Text
	EventDownload     EventType = "download"      // URL, Received, Total
	EventRetrying     EventType = "retrying"      // Attempt, Message
	EventWarning      EventType = "warning"       // Message, Diagnostic
	EventDrift        EventType = "drift"         // Object, Kind, Fields
)

// A Phase is a step of an operation.
type Phase string

// The phases. Others happen within PhaseUndo.
const (
	PhaseQueue     Phase = "queue"
	PhaseCRDs      Phase = "crds"
	PhaseRender    Phase = "render"
	PhasePlan      Phase = "plan"
	PhasePreHooks  Phase = "pre_hooks"
	PhaseApply     Phase = "apply"
	PhaseDelete    Phase = "delete"
	PhaseWait      Phase = "wait"
	PhasePostHooks Phase = "post_hooks"
	PhaseTest      Phase = "test"
	PhaseUndo      Phase = "undo"
)

// An Event is what an operation reports as it runs.
type Event struct {
	Type       EventType     `json:"type"`
	Phase      Phase         `json:"phase"`
	Duration   time.Duration `json:"-"`
	Object     ObjectRef     `json:"object"`
	Action     Action        `json:"action"`
	Error      string        `json:"error"`
	Message    string        `json:"message"`
	Event      string        `json:"event"` // A hook's, such as "pre-install".
	Succeeded  bool          `json:"succeeded"`
	Container  string        `json:"container"`
	Text       string        `json:"text"`
	URL        string        `json:"url"`
	Received   int64         `json:"received"`
	Total      int64         `json:"total"` // Zero until it is known.
	Attempt    int           `json:"attempt"`
	Kind       DriftKind     `json:"kind"`
	Fields     []string      `json:"fields"`
	Diagnostic *Diagnostic   `json:"-"`
}

// UnmarshalJSON reads an event as the library writes it.
func (e *Event) UnmarshalJSON(text []byte) error {
	type fields Event
	whole := struct {
		*fields
		Seconds float64 `json:"duration"`
	}{fields: (*fields)(e)}
	err := json.Unmarshal(text, &whole)
	e.Duration = time.Duration(whole.Seconds * float64(time.Second))
	if err == nil && e.Type == EventWarning {
		err = json.Unmarshal(text, &e.Diagnostic)
	}
	return err
}
