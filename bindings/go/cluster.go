//go:build cgo

package charthouse

import (
	"context"
	"errors"
)

// A Cluster holds connections to a cluster and its cached list of APIs. Any number of goroutines may use it at once.
//
// When its context ends, an operation records that it failed, and then returns an error that matches both
// [ErrCancelled] and the context's error. One that changes a release returns its [Outcome] also when it fails, if it
// had begun. Callbacks run on the goroutine that made the call.
type Cluster struct{ handle *clusterHandle }

// Connect reads the kubeconfig and its credentials. It sends no request. If there is no kubeconfig at all, the first
// request fails, so a client dry run of an install needs none.
func Connect(ctx context.Context, options ClusterOptions) (*Cluster, error) {
	handle, err := untilDone(ctx, options, connect)
	if err != nil {
		return nil, err
	}
	return &Cluster{handle}, nil
}

// Close frees the connections, once the operations in progress have ended. The error is always nil.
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

// RefreshedTokens returns the newest tokens of the kubeconfig's OIDC provider, or nil if this cluster has refreshed
// none. A kubeconfig file has them already. One that was given as text is never written, so keep the new text.
func (c *Cluster) RefreshedTokens() (*RefreshedTokens, error) {
	return perform[*RefreshedTokens](context.Background(), c, operation{method: "refreshedTokens", request: struct{}{}})
}

// SetToken has every later request carry this bearer token, also those of the operations that run.
func (c *Cluster) SetToken(token string) error {
	_, err := perform[any](context.Background(), c, operation{method: "setToken", request: map[string]string{"token": token}})
	return err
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
			report(event.drift())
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
