package charthouse

import "time"

// A WaitStrategy is what an operation waits for.
type WaitStrategy string

// The values of WaitStrategy. The first is the default.
const (
	WaitHookOnly WaitStrategy = "hook_only" // Hooks alone.
	WaitWatcher  WaitStrategy = "watcher"   // Every object: Helm 4's --wait.
	WaitLegacy   WaitStrategy = "legacy"    // By the rules of Helm 3.
)

// DryRun says whether an operation only shows what it would do.
type DryRun string

// The values of DryRun. The first is the default.
const (
	DryRunNone   DryRun = "none"   // It acts.
	DryRunClient DryRun = "client" // It writes nothing, and lookup finds nothing.
	DryRunServer DryRun = "server" // It writes nothing, but reads the cluster.
)

// ServerSide says how objects are applied.
type ServerSide string

// The values of ServerSide. The first is the default.
const (
	ServerSideAuto  ServerSide = "auto"  // As before; a new release server-side.
	ServerSideTrue  ServerSide = "true"  // By server-side apply.
	ServerSideFalse ServerSide = "false" // By three-way merge, as Helm 3 does.
)

// A CRDPolicy says what happens to the files of crds/.
type CRDPolicy string

// The values of CRDPolicy. The first is the default.
const (
	CRDsCreate CRDPolicy = "create" // Missing ones are created.
	CRDsUpdate CRDPolicy = "update" // Those that differ are applied too.
	CRDsSkip   CRDPolicy = "skip"   // Nothing.
)

// Cascade says what happens to the dependents of a deleted object.
type Cascade string

// The values of Cascade. The first is the default.
const (
	CascadeBackground Cascade = "background" // They go after it.
	CascadeForeground Cascade = "foreground" // They go before it.
	CascadeOrphan     Cascade = "orphan"     // They stay.
)

// An InstallRequest says how to install a chart. Fields with no comment are Helm's flags of the same names.
type InstallRequest struct {
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"` // By default that of the Cluster.
	Replace   bool   `json:"replace,omitempty"`

	Values                   []Values                              `json:"values,omitempty"`
	Labels                   map[string]string                     `json:"labels,omitempty"`       // Of the record.
	CommonLabels             map[string]string                     `json:"commonLabels,omitempty"` // Of every object.
	CommonAnnotations        map[string]string                     `json:"commonAnnotations,omitempty"`
	CommonLabelsInSelectors  bool                                  `json:"commonLabelsInSelectors,omitempty"`
	CreateNamespace          bool                                  `json:"createNamespace,omitempty"`
	CRDs                     CRDPolicy                             `json:"crds,omitempty"`
	TakeOwnership            bool                                  `json:"takeOwnership,omitempty"`
	RollbackOnFailure        bool                                  `json:"rollbackOnFailure,omitempty"` // Implies waiting.
	PostRenderer             []string                              `json:"postRenderer,omitempty"`      // A program and its arguments.
	PostRender               func(manifest string) (string, error) `json:"-"`                           // Runs after PostRenderer.
	HideSecret               bool                                  `json:"hideSecret,omitempty"`
	SkipSchemaValidation     bool                                  `json:"skipSchemaValidation,omitempty"`
	Schemas                  []SchemaSource                        `json:"schemas,omitempty"` // Further ones that the values must meet.
	DisableOpenAPIValidation bool                                  `json:"disableOpenapiValidation,omitempty"`
	RenderSubchartNotes      bool                                  `json:"renderSubchartNotes,omitempty"`
	EnableDNS                bool                                  `json:"enableDns,omitempty"`
	Limits                   Limits                                `json:"limits,omitzero"`

	WaitForJobs    bool       `json:"waitForJobs,omitempty"`
	ServerSide     ServerSide `json:"serverSide,omitempty"`
	ForceConflicts bool       `json:"forceConflicts,omitempty"`
	ForceReplace   bool       `json:"forceReplace,omitempty"`
	HistoryMax     *uint32    `json:"historyMax,omitempty"`    // By default 10; 0 keeps all.
	IncludeRecord  bool       `json:"includeRecord,omitempty"` // Fills Release.Record.

	Wait        WaitStrategy  `json:"wait,omitempty"`
	Timeout     time.Duration `json:"timeout,omitempty"` // Of each wait; by default five minutes.
	NoHooks     bool          `json:"noHooks,omitempty"`
	DryRun      DryRun        `json:"dryRun,omitempty"`
	Description string        `json:"description,omitempty"`
	Recover     bool          `json:"recover,omitempty"` // Takes over a pending revision that Helm wrote.
	OnEvent     func(Event)   `json:"-"`
}

// An UpgradeRequest says how to upgrade a release. Fields with no comment are Helm's flags of the same names.
type UpgradeRequest struct {
	Name                 string `json:"name,omitempty"`
	Namespace            string `json:"namespace,omitempty"` // By default that of the Cluster.
	Install              bool   `json:"install,omitempty"`
	SkipUnchanged        bool   `json:"skipUnchanged,omitempty"` // Writes nothing if nothing differs.
	ResetValues          bool   `json:"resetValues,omitempty"`
	ReuseValues          bool   `json:"reuseValues,omitempty"`
	ResetThenReuseValues bool   `json:"resetThenReuseValues,omitempty"`
	CleanupOnFail        bool   `json:"cleanupOnFail,omitempty"`

	Values                   []Values                              `json:"values,omitempty"`
	Labels                   map[string]string                     `json:"labels,omitempty"`       // Of the record.
	CommonLabels             map[string]string                     `json:"commonLabels,omitempty"` // Of every object.
	CommonAnnotations        map[string]string                     `json:"commonAnnotations,omitempty"`
	CommonLabelsInSelectors  bool                                  `json:"commonLabelsInSelectors,omitempty"`
	CreateNamespace          bool                                  `json:"createNamespace,omitempty"`
	CRDs                     CRDPolicy                             `json:"crds,omitempty"`
	TakeOwnership            bool                                  `json:"takeOwnership,omitempty"`
	RollbackOnFailure        bool                                  `json:"rollbackOnFailure,omitempty"` // Implies waiting.
	PostRenderer             []string                              `json:"postRenderer,omitempty"`      // A program and its arguments.
	PostRender               func(manifest string) (string, error) `json:"-"`                           // Runs after PostRenderer.
	HideSecret               bool                                  `json:"hideSecret,omitempty"`
	SkipSchemaValidation     bool                                  `json:"skipSchemaValidation,omitempty"`
	Schemas                  []SchemaSource                        `json:"schemas,omitempty"` // Further ones that the values must meet.
	DisableOpenAPIValidation bool                                  `json:"disableOpenapiValidation,omitempty"`
	RenderSubchartNotes      bool                                  `json:"renderSubchartNotes,omitempty"`
	EnableDNS                bool                                  `json:"enableDns,omitempty"`
	Limits                   Limits                                `json:"limits,omitzero"`

	WaitForJobs    bool       `json:"waitForJobs,omitempty"`
	ServerSide     ServerSide `json:"serverSide,omitempty"`
	ForceConflicts bool       `json:"forceConflicts,omitempty"`
	ForceReplace   bool       `json:"forceReplace,omitempty"`
	HistoryMax     *uint32    `json:"historyMax,omitempty"`    // By default 10; 0 keeps all.
	IncludeRecord  bool       `json:"includeRecord,omitempty"` // Fills Release.Record.

	Wait        WaitStrategy  `json:"wait,omitempty"`
	Timeout     time.Duration `json:"timeout,omitempty"` // Of each wait; by default five minutes.
	NoHooks     bool          `json:"noHooks,omitempty"`
	DryRun      DryRun        `json:"dryRun,omitempty"`
	Description string        `json:"description,omitempty"`
	Recover     bool          `json:"recover,omitempty"` // Takes over a pending revision that Helm wrote.
	OnEvent     func(Event)   `json:"-"`
}

// A DiffUpgradeRequest says which upgrade to show. The fields that it shares with [UpgradeRequest] mean the same.
type DiffUpgradeRequest struct {
	Name                 string      `json:"name,omitempty"`
	Namespace            string      `json:"namespace,omitempty"` // By default that of the Cluster.
	Install              bool        `json:"install,omitempty"`   // Takes an absent release as empty.
	ResetValues          bool        `json:"resetValues,omitempty"`
	ReuseValues          bool        `json:"reuseValues,omitempty"`
	ResetThenReuseValues bool        `json:"resetThenReuseValues,omitempty"`
	Live                 bool        `json:"live,omitempty"` // Compares with the cluster's objects, not the stored manifest.
	Options              DiffOptions `json:"options"`
	OnEvent              func(Event) `json:"-"`

	Values                   []Values                              `json:"values,omitempty"`
	CommonLabels             map[string]string                     `json:"commonLabels,omitempty"` // Of every object.
	CommonAnnotations        map[string]string                     `json:"commonAnnotations,omitempty"`
	CommonLabelsInSelectors  bool                                  `json:"commonLabelsInSelectors,omitempty"`
	CRDs                     CRDPolicy                             `json:"crds,omitempty"`
	TakeOwnership            bool                                  `json:"takeOwnership,omitempty"`
	PostRenderer             []string                              `json:"postRenderer,omitempty"` // A program and its arguments.
	PostRender               func(manifest string) (string, error) `json:"-"`                      // Runs after PostRenderer.
	SkipSchemaValidation     bool                                  `json:"skipSchemaValidation,omitempty"`
	Schemas                  []SchemaSource                        `json:"schemas,omitempty"` // Further ones that the values must meet.
	DisableOpenAPIValidation bool                                  `json:"disableOpenapiValidation,omitempty"`
	RenderSubchartNotes      bool                                  `json:"renderSubchartNotes,omitempty"`
	EnableDNS                bool                                  `json:"enableDns,omitempty"`
	Limits                   Limits                                `json:"limits,omitzero"`
}

// A DiffRevisionRequest says which two revisions to compare.
type DiffRevisionRequest struct {
	Name      string      `json:"name,omitempty"`
	Namespace string      `json:"namespace,omitempty"` // By default that of the Cluster.
	Old       uint32      `json:"old,omitempty"`       // By default the one before New.
	New       uint32      `json:"new,omitempty"`       // By default the latest.
	Options   DiffOptions `json:"options"`
}

// A RollbackRequest says how to roll a release back.
type RollbackRequest struct {
	Name          string `json:"name,omitempty"`
	Namespace     string `json:"namespace,omitempty"` // By default that of the Cluster.
	Revision      uint32 `json:"revision,omitempty"`  // By default the one before the latest.
	CleanupOnFail bool   `json:"cleanupOnFail,omitempty"`

	WaitForJobs    bool       `json:"waitForJobs,omitempty"`
	ServerSide     ServerSide `json:"serverSide,omitempty"`
	ForceConflicts bool       `json:"forceConflicts,omitempty"`
	ForceReplace   bool       `json:"forceReplace,omitempty"`
	HistoryMax     *uint32    `json:"historyMax,omitempty"`    // By default 10; 0 keeps all.
	IncludeRecord  bool       `json:"includeRecord,omitempty"` // Fills Release.Record.

	Wait        WaitStrategy  `json:"wait,omitempty"`
	Timeout     time.Duration `json:"timeout,omitempty"` // Of each wait; by default five minutes.
	NoHooks     bool          `json:"noHooks,omitempty"`
	DryRun      DryRun        `json:"dryRun,omitempty"`
	Description string        `json:"description,omitempty"`
	Recover     bool          `json:"recover,omitempty"` // Takes over a pending revision that Helm wrote.
	OnEvent     func(Event)   `json:"-"`
}

// An UninstallRequest says how to uninstall a release.
type UninstallRequest struct {
	Name           string  `json:"name,omitempty"`
	Namespace      string  `json:"namespace,omitempty"` // By default that of the Cluster.
	KeepHistory    bool    `json:"keepHistory,omitempty"`
	IgnoreNotFound bool    `json:"ignoreNotFound,omitempty"`
	Cascade        Cascade `json:"cascade,omitempty"`

	Wait        WaitStrategy  `json:"wait,omitempty"`
	Timeout     time.Duration `json:"timeout,omitempty"` // Of each wait; by default five minutes.
	NoHooks     bool          `json:"noHooks,omitempty"`
	DryRun      DryRun        `json:"dryRun,omitempty"`
	Description string        `json:"description,omitempty"`
	Recover     bool          `json:"recover,omitempty"` // Takes over a pending revision that Helm wrote.
	OnEvent     func(Event)   `json:"-"`
}

// A TestRequest says how to run a release's test hooks.
type TestRequest struct {
	Name      string        `json:"name,omitempty"`
	Namespace string        `json:"namespace,omitempty"` // By default that of the Cluster.
	Include   []string      `json:"include,omitempty"`   // Names of tests; by default all.
	Exclude   []string      `json:"exclude,omitempty"`
	Logs      bool          `json:"logs,omitempty"`    // Reports the pods' logs as events.
	Timeout   time.Duration `json:"timeout,omitempty"` // Of each test; by default five minutes.
	OnEvent   func(Event)   `json:"-"`
}

// A GetRequest says which revision to read.
type GetRequest struct {
	Name          string `json:"name,omitempty"`
	Namespace     string `json:"namespace,omitempty"`     // By default that of the Cluster.
	Revision      uint32 `json:"revision,omitempty"`      // By default the latest.
	AllValues     bool   `json:"allValues,omitempty"`     // Fills Release.AllValues.
	IncludeRecord bool   `json:"includeRecord,omitempty"` // Fills Release.Record.
}

// A HistoryRequest says which revisions to list.
type HistoryRequest struct {
	Name      string  `json:"name,omitempty"`
	Namespace string  `json:"namespace,omitempty"` // By default that of the Cluster.
	Max       *uint32 `json:"max,omitempty"`       // By default 256; 0 lists all.
}

// A StatusRequest says which revision to report on.
type StatusRequest struct {
	Name          string `json:"name,omitempty"`
	Namespace     string `json:"namespace,omitempty"`     // By default that of the Cluster.
	Revision      uint32 `json:"revision,omitempty"`      // By default the latest.
	IncludeRecord bool   `json:"includeRecord,omitempty"` // Fills Release.Record.
}

// A WaitRequest says how to wait for an existing release.
type WaitRequest struct {
	Name        string        `json:"name,omitempty"`
	Namespace   string        `json:"namespace,omitempty"` // By default that of the Cluster.
	Wait        WaitStrategy  `json:"wait,omitempty"`      // By default WaitWatcher.
	WaitForJobs bool          `json:"waitForJobs,omitempty"`
	Timeout     time.Duration `json:"timeout,omitempty"` // By default five minutes.
	OnEvent     func(Event)   `json:"-"`
}

// A DriftRequest says which release to compare with its live objects.
type DriftRequest struct {
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"` // By default that of the Cluster.
}

// An EndpointsRequest says which release to find the addresses of.
type EndpointsRequest struct {
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"` // By default that of the Cluster.
}

// A ListRequest says which releases to list.
type ListRequest struct {
	Namespace     string   `json:"namespace,omitempty"` // By default that of the Cluster.
	AllNamespaces bool     `json:"allNamespaces,omitempty"`
	Statuses      []Status `json:"statuses,omitempty"` // By default all.
	Selector      string   `json:"selector,omitempty"` // A label selector for the records.
	Filter        string   `json:"filter,omitempty"`   // A regular expression for the names.
	ByDate        bool     `json:"byDate,omitempty"`
	Reverse       bool     `json:"reverse,omitempty"`
	Offset        uint32   `json:"offset,omitempty"`
	Max           uint32   `json:"max,omitempty"` // By default all.
}
