package charthouse

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// A Cluster holds connections to a cluster and its cached list of APIs. Any number of goroutines may use it at once.
//
// When its context ends, an operation records that it failed, and then returns an error that matches both
// [ErrCancelled] and the context's error. One that changes a release returns its [Outcome] also when it fails, if it
// had begun. Callbacks run on the goroutine that made the call.
type Cluster struct{ handle *clusterHandle }

// ClusterOptions says how to reach a cluster. The zero value is what Helm does.
type ClusterOptions struct {
	Kubeconfig            Kubeconfig    `json:"kubeconfig,omitzero"`
	Context               string        `json:"context,omitempty"`
	Namespace             string        `json:"namespace,omitempty"` // For requests that name none.
	APIServer             string        `json:"apiServer,omitempty"`
	Token                 string        `json:"token,omitempty"`
	CAFile                string        `json:"caFile,omitempty"`
	TLSServerName         string        `json:"tlsServerName,omitempty"`
	InsecureSkipTLSVerify bool          `json:"insecureSkipTlsVerify,omitempty"`
	Proxy                 string        `json:"proxy,omitempty"`
	AsUser                string        `json:"asUser,omitempty"`
	AsGroups              []string      `json:"asGroups,omitempty"`
	Driver                Driver        `json:"driver,omitempty"`
	Retry                 RetryPolicy   `json:"retry,omitzero"`
	RequestTimeout        time.Duration `json:"requestTimeout,omitempty"`  // Of one try; by default a minute.
	DiscoveryMaxAge       time.Duration `json:"discoveryMaxAge,omitempty"` // By default a minute.
	Lease                 time.Duration `json:"lease,omitempty"`           // How long a silent operation counts as alive.
}

// String shows no credentials.
func (o ClusterOptions) String() string {
	return fmt.Sprintf("ClusterOptions(context %q, namespace %q)", o.Context, o.Namespace)
}

// A Kubeconfig is where the address and the credentials come from. The zero value is the files in KUBECONFIG, else
// ~/.kube/config, else the pod's service account.
type Kubeconfig struct{ source any }

// KubeconfigPath is a file.
func KubeconfigPath(path string) Kubeconfig { return Kubeconfig{map[string]string{"path": path}} }

// KubeconfigText is the text of a file. It can name programs to run and files to read, so it must be trusted.
func KubeconfigText(text string) Kubeconfig { return Kubeconfig{map[string]string{"text": text}} }

// InCluster is the pod's service account.
func InCluster() Kubeconfig { return Kubeconfig{"in_cluster"} }

// MarshalJSON writes the source as the library reads it.
func (k Kubeconfig) MarshalJSON() ([]byte, error) { return json.Marshal(k.source) }

// String shows no content, which may hold credentials.
func (Kubeconfig) String() string { return "Kubeconfig(..)" }

// A Driver is the kind of object that holds a release's records.
type Driver string

// The drivers. The default is DriverSecret.
const (
	DriverSecret    Driver = "secret"
	DriverConfigMap Driver = "configmap"
)

// A RetryPolicy says how often one request is sent when it times out, cannot connect, or gets 429 or 5xx.
type RetryPolicy struct {
	Attempts uint32        `json:"attempts,omitempty"` // The first included; by default 5.
	Interval time.Duration `json:"interval,omitempty"` // By default half a second.
}

// MarshalJSON writes the policy as the library reads it.
func (p RetryPolicy) MarshalJSON() ([]byte, error) {
	type fields RetryPolicy
	return encodeWithSeconds(fields(p))
}

// encodeWithSeconds writes a request's durations in seconds, where encoding/json writes nanoseconds.
func encodeWithSeconds(request any) ([]byte, error) {
	text, err := encode(request)
	var fields map[string]json.RawMessage
	if err == nil {
		err = decode(text, &fields)
	}
	if err != nil {
		return nil, err
	}
	for _, key := range []string{"timeout", "interval", "requestTimeout", "discoveryMaxAge", "lease"} {
		if nanoseconds, found := fields[key]; found {
			fields[key] = json.RawMessage(string(nanoseconds) + "e-9")
		}
	}
	return encode(fields)
}

// Connect reads the kubeconfig and its credentials. It sends no request.
func Connect(ctx context.Context, options ClusterOptions) (*Cluster, error) {
	text, err := encodeWithSeconds(options)
	if err != nil {
		return nil, err
	}
	handle, err := untilDone(ctx, json.RawMessage(text), connect)
	if err != nil {
		return nil, err
	}
	return &Cluster{handle}, nil
}

// Close frees the connections and threads, once the operations in progress have ended. The error is always nil.
func (c *Cluster) Close() error {
	c.handle.close()
	return nil
}

func perform[T any](ctx context.Context, c *Cluster, o operation) (T, error) {
	return reply[T](o.run(ctx, c.handle))
}

func (c *Cluster) change(ctx context.Context, o operation) (*Outcome, error) {
	outcome, err := perform[*Outcome](ctx, c, o)
	if failure := new(Error); errors.As(err, &failure) {
		outcome = failure.Outcome
	}
	return outcome, err
}

// Namespace returns the namespace of requests that name none, or "" if the cluster is closed.
func (c *Cluster) Namespace() string {
	namespace, _ := perform[string](context.Background(), c, operation{method: "namespace", request: struct{}{}})
	return namespace
}

// Install installs a chart as a new release.
func (c *Cluster) Install(ctx context.Context, chart *Chart, request InstallRequest) (*Outcome, error) {
	return c.change(ctx, operation{"install", request, chart, request.OnEvent, request.PostRender})
}

// Upgrade upgrades a release to a chart and values. With Install and SkipUnchanged it ensures that it has them.
func (c *Cluster) Upgrade(ctx context.Context, chart *Chart, request UpgradeRequest) (*Outcome, error) {
	return c.change(ctx, operation{"upgrade", request, chart, request.OnEvent, request.PostRender})
}

// DiffUpgrade shows what an upgrade would change. It writes nothing.
func (c *Cluster) DiffUpgrade(ctx context.Context, chart *Chart, request DiffUpgradeRequest) (*Diff, error) {
	return perform[*Diff](ctx, c, operation{"diffUpgrade", request, chart, request.OnEvent, request.PostRender})
}

// DiffRevision shows what differs between two revisions.
func (c *Cluster) DiffRevision(ctx context.Context, request DiffRevisionRequest) (*Diff, error) {
	return perform[*Diff](ctx, c, operation{method: "diffRevision", request: request})
}

// Render renders a chart with the cluster's version and APIs in place of the request's, and its objects behind lookup.
// It writes nothing. The namespace is by default that of the Cluster.
func (c *Cluster) Render(ctx context.Context, chart *Chart, request RenderRequest) (*Rendered, error) {
	return renderedFrom(operation{method: "render", request: request, chart: chart}.run(ctx, c.handle))
}

// Rollback makes an earlier revision the latest.
func (c *Cluster) Rollback(ctx context.Context, request RollbackRequest) (*Outcome, error) {
	return c.change(ctx, operation{method: "rollback", request: request, onEvent: request.OnEvent})
}

// Uninstall deletes a release's objects and records.
func (c *Cluster) Uninstall(ctx context.Context, request UninstallRequest) (*Outcome, error) {
	return c.change(ctx, operation{method: "uninstall", request: request, onEvent: request.OnEvent})
}

// Test runs a release's test hooks.
func (c *Cluster) Test(ctx context.Context, request TestRequest) (*Outcome, error) {
	return c.change(ctx, operation{method: "test", request: request, onEvent: request.OnEvent})
}

// Get reads one revision.
func (c *Cluster) Get(ctx context.Context, request GetRequest) (*Release, error) {
	return perform[*Release](ctx, c, operation{method: "get", request: request})
}

// History lists a release's revisions, oldest first.
func (c *Cluster) History(ctx context.Context, request HistoryRequest) ([]Release, error) {
	return perform[[]Release](ctx, c, operation{method: "history", request: request})
}

// List lists releases, each at its latest revision.
func (c *Cluster) List(ctx context.Context, request ListRequest) ([]Release, error) {
	return perform[[]Release](ctx, c, operation{method: "list", request: request})
}

// Status reads one revision and the state of its objects.
func (c *Cluster) Status(ctx context.Context, request StatusRequest) (*ReleaseStatus, error) {
	return perform[*ReleaseStatus](ctx, c, operation{method: "status", request: request})
}

// Wait waits until the objects of an existing release are ready.
func (c *Cluster) Wait(ctx context.Context, request WaitRequest) (*ReleaseStatus, error) {
	return perform[*ReleaseStatus](ctx, c, operation{method: "wait", request: request, onEvent: request.OnEvent})
}

// Drift finds the objects that are missing or differ from the release's manifest.
func (c *Cluster) Drift(ctx context.Context, request DriftRequest) ([]Drift, error) {
	return perform[[]Drift](ctx, c, operation{method: "drift", request: request})
}

// WatchDrift reports drift, first what there is and then as it happens. It returns nil when ctx ends.
func (c *Cluster) WatchDrift(ctx context.Context, request DriftRequest, report func(Drift)) error {
	_, err := perform[any](ctx, c, operation{method: "watchDrift", request: request, onEvent: func(event Event) {
		if event.Type == EventDrift {
			report(Drift{event.Object, event.Kind, event.Fields})
		}
	}})
	if errors.Is(err, ErrCancelled) {
		return nil
	}
	return err
}

// Endpoints finds the addresses at which a release can be reached.
func (c *Cluster) Endpoints(ctx context.Context, request EndpointsRequest) ([]Endpoint, error) {
	return perform[[]Endpoint](ctx, c, operation{method: "endpoints", request: request})
}
