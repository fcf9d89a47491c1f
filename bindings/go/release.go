package charthouse

import "time"

// A Status is the state of a revision, in Helm's words.
type Status string

// The states of a revision.
const (
	StatusDeployed        Status = "deployed"
	StatusUninstalled     Status = "uninstalled"
	StatusSuperseded      Status = "superseded"
	StatusFailed          Status = "failed"
	StatusUninstalling    Status = "uninstalling"
	StatusPendingInstall  Status = "pending-install"
	StatusPendingUpgrade  Status = "pending-upgrade"
	StatusPendingRollback Status = "pending-rollback"
	StatusUnknown         Status = "unknown"
)

// A Release is one revision of a release. In a list or a history, the fields from Values on are empty.
type Release struct {
	Name          string            `json:"name"`
	Namespace     string            `json:"namespace"`
	Revision      uint32            `json:"revision"`
	Status        Status            `json:"status"`
	Description   string            `json:"description"`
	FirstDeployed time.Time         `json:"firstDeployed"`
	LastDeployed  time.Time         `json:"lastDeployed"`
	Deleted       time.Time         `json:"deleted"`
	Chart         Metadata          `json:"chart"`
	Labels        map[string]string `json:"labels"`
	SystemLabels  map[string]string `json:"systemLabels"`
	ApplyMethod   string            `json:"applyMethod"` // "ssa", "csa", or empty if Helm 3 wrote the record.
	Values        Content           `json:"values"`      // Those that the user gave.
	Manifest      string            `json:"manifest"`    // Without hooks and CRDs.
	Hooks         []ReleaseHook     `json:"hooks"`
	Notes         string            `json:"notes"`
	AllValues     Content           `json:"allValues"` // On request, the user's values over the chart's defaults.
	Record        string            `json:"record"`    // On request, the JSON that Helm stores.
}

// A ReleaseHook is a hook as a release stores it.
type ReleaseHook struct {
	Name              string   `json:"name"`
	Kind              string   `json:"kind"`
	Source            string   `json:"source"`
	Manifest          string   `json:"manifest"`
	Events            []string `json:"events"`
	Weight            int64    `json:"weight"`
	DeletePolicies    []string `json:"deletePolicies"`
	OutputLogPolicies []string `json:"outputLogPolicies"`
	LastRun           *HookRun `json:"lastRun"`
}

// A HookRun is one run of a hook.
type HookRun struct {
	StartedAt   time.Time `json:"startedAt"`
	CompletedAt time.Time `json:"completedAt"`
	Phase       string    `json:"phase"` // "Running", "Succeeded", "Failed" or "Unknown".
}

// An Outcome is what an operation on a release did.
type Outcome struct {
	Release    *Release     `json:"release"` // The revision as the operation left it, if there is one.
	Changes    []Change     `json:"changes"`
	Reason     Reason       `json:"reason"` // Set by an upgrade with SkipUnchanged.
	Diff       *Diff        `json:"diff"`   // Set by an upgrade, with the data of Secrets masked.
	RolledBack bool         `json:"rolledBack"`
	Warnings   []Diagnostic `json:"warnings"`
}

// A Reason says why an upgrade with SkipUnchanged acted, or that it did not.
type Reason string

// The reasons.
const (
	ReasonUnchanged       Reason = "unchanged"
	ReasonAbsent          Reason = "absent"
	ReasonFailed          Reason = "failed"
	ReasonValuesChanged   Reason = "values_changed"
	ReasonManifestChanged Reason = "manifest_changed"
	ReasonObjectsMissing  Reason = "objects_missing"
	ReasonObjectsDrifted  Reason = "objects_drifted"
)

// An ObjectRef names an object in a cluster.
type ObjectRef struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
}

func (o ObjectRef) String() string {
	if o.Namespace == "" {
		return o.Kind + " " + o.Name
	}
	return o.Kind + " " + o.Namespace + "/" + o.Name
}

// An Action is what happened to an object.
type Action string

// The actions.
const (
	ActionCreated   Action = "created"
	ActionUpdated   Action = "updated"
	ActionUnchanged Action = "unchanged"
	ActionDeleted   Action = "deleted"
	ActionKept      Action = "kept"
	ActionFailed    Action = "failed"
)

// A Change is what an operation did to one object.
type Change struct {
	Object ObjectRef `json:"object"`
	Action Action    `json:"action"`
	Error  string    `json:"error"`
}

// A ReleaseStatus is a revision with the state of its objects.
type ReleaseStatus struct {
	Release Release        `json:"release"`
	Objects []ObjectStatus `json:"objects"`
}

// An ObjectState says whether an object does its job.
type ObjectState string

// The states of an object.
const (
	ObjectReady       ObjectState = "ready"
	ObjectProgressing ObjectState = "progressing"
	ObjectFailed      ObjectState = "failed"
	ObjectTerminating ObjectState = "terminating"
	ObjectMissing     ObjectState = "missing"
)

// An ObjectStatus is the state of one object.
type ObjectStatus struct {
	Object  ObjectRef   `json:"object"`
	State   ObjectState `json:"state"`
	Message string      `json:"message"` // Why it is not ready.
}

// A DriftKind says how a live object differs from the manifest.
type DriftKind string

// The kinds of drift. Only a watch reports DriftRestored.
const (
	DriftMissing  DriftKind = "missing"
	DriftChanged  DriftKind = "changed"
	DriftRestored DriftKind = "restored"
)

// A Drift is a live object that differs from the manifest.
type Drift struct {
	Object ObjectRef `json:"object"`
	Kind   DriftKind `json:"kind"`
	Fields []string  `json:"fields"` // Such as "spec.replicas".
}

// An Endpoint is an address at which a release can be reached from outside the cluster.
type Endpoint struct {
	Object   ObjectRef `json:"object"`
	Host     string    `json:"host"` // Empty while the cluster has assigned none.
	Port     uint16    `json:"port"`
	Protocol string    `json:"protocol"`
	URL      string    `json:"url"` // Empty where the scheme is not known.
}
