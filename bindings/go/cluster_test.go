//go:build cluster

// `make test-cluster-bindings` runs these tests, in a namespace of a cluster that it starts.

package charthouse_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"charthouse"
)

func connect(t *testing.T) (*charthouse.Cluster, *charthouse.Chart) {
	if os.Getenv("CHARTHOUSE_TEST_KUBECONFIG") == "" {
		t.Fatal("there is no test cluster: run `make test-cluster-bindings`")
	}
	cluster := must(charthouse.Connect(t.Context(), charthouse.ClusterOptions{
		Kubeconfig: charthouse.KubeconfigText(string(must(os.ReadFile(os.Getenv("KUBECONFIG"))))),
		Retry:      charthouse.RetryPolicy{Interval: time.Second}, RequestTimeout: time.Minute,
	}))
	t.Cleanup(func() { cluster.Close() })
	return cluster, must(charthouse.Load("../../tests/cluster/bindings/chart", nil))
}

func TestClusterWholeLife(t *testing.T) {
	cluster, chart := connect(t)
	ctx, seen := t.Context(), map[charthouse.EventType]charthouse.Event{}
	outcome := must(cluster.Install(ctx, chart, charthouse.InstallRequest{
		Name: "web", Wait: charthouse.WaitWatcher, OnEvent: func(event charthouse.Event) { seen[event.Type] = event },
	}))
	equal(t, outcome.Changes[0].Object.String(), "ConfigMap "+cluster.Namespace()+"/web")
	equal(t, outcome.Release.FirstDeployed.IsZero(), false)
	equal(t, seen[charthouse.EventPhaseEnded].Duration > 0, true)
	equal(t, seen[charthouse.EventChange].Action, charthouse.ActionCreated)

	upgrade := charthouse.UpgradeRequest{Name: "web", SkipUnchanged: true}
	equal(t, must(cluster.Upgrade(ctx, chart, upgrade)).Reason, charthouse.ReasonUnchanged)
	upgrade.Values = []charthouse.Values{charthouse.Set("text=two")}
	equal(t, must(cluster.Upgrade(ctx, chart, upgrade)).Reason, charthouse.ReasonValuesChanged)
	equal(t, must(cluster.Get(ctx, charthouse.GetRequest{Name: "web"})).Values["text"], "two")
	equal(t, must(cluster.Rollback(ctx, charthouse.RollbackRequest{Name: "web"})).Release.Revision, uint32(3))
	equal(t, len(must(cluster.History(ctx, charthouse.HistoryRequest{Name: "web"}))), 3)
	equal(t, must(cluster.List(ctx, charthouse.ListRequest{Filter: "web"}))[0].Status, charthouse.StatusDeployed)
	equal(t, must(cluster.Wait(ctx, charthouse.WaitRequest{Name: "web"})).Objects[2].State, charthouse.ObjectReady)
	equal(t, len(must(cluster.Status(ctx, charthouse.StatusRequest{Name: "web"})).Objects), 3)
	equal(t, must(cluster.Test(ctx, charthouse.TestRequest{Name: "web"})).Release.Hooks[0].LastRun.Phase, "Succeeded")
	equal(t, must(cluster.Endpoints(ctx, charthouse.EndpointsRequest{Name: "web"}))[0].Port, uint16(80))

	must(cluster.Uninstall(ctx, charthouse.UninstallRequest{Name: "web"}))
	_, err := cluster.Get(ctx, charthouse.GetRequest{Name: "web"})
	failsWith(t, err, charthouse.ErrReleaseNotFound)
}

func TestClusterDiffsAndPreview(t *testing.T) {
	cluster, chart := connect(t)
	ctx, two := t.Context(), []charthouse.Values{charthouse.Set("text=two")}
	must(cluster.Install(ctx, chart, charthouse.InstallRequest{Name: "shown"}))
	planned := must(cluster.DiffUpgrade(ctx, chart, charthouse.DiffUpgradeRequest{Name: "shown", Values: two}))
	equal(t, planned.Changes[0].Fields[0].Path, "data.text")
	equal(t, must(cluster.Upgrade(ctx, chart, charthouse.UpgradeRequest{Name: "shown", Values: two})).Diff, planned)
	equal(t, must(cluster.DiffRevision(ctx, charthouse.DiffRevisionRequest{Name: "shown", Old: 1, New: 2})), planned)

	reader := chartOf(`text: {{ (lookup "v1" "ConfigMap" .Release.Namespace "shown").data.text }}`)
	rendered := must(cluster.Render(ctx, reader, charthouse.RenderRequest{}))
	equal(t, must(rendered.Objects())[0].Content["text"], "two")
}

func TestClusterCommonLabels(t *testing.T) {
	cluster, chart := connect(t)
	request := charthouse.InstallRequest{Name: "labelled", CommonLabels: map[string]string{"team": "blue"}}
	equal(t, strings.Count(must(cluster.Install(t.Context(), chart, request)).Release.Manifest, "team: blue"), 3)
}

func TestClusterValuesMustMeetTheCallersSchema(t *testing.T) {
	cluster, chart := connect(t)
	schemas := []charthouse.SchemaSource{charthouse.SchemaYAML("", "properties: {text: {type: integer}}")}
	_, err := cluster.Install(t.Context(), chart, charthouse.InstallRequest{Name: "refused", Schemas: schemas})
	failsWith(t, err, charthouse.ErrSchemaViolation)
}

func TestClusterDrift(t *testing.T) {
	cluster, chart := connect(t)
	request := charthouse.DriftRequest{Name: "drifted"}
	must(cluster.Install(t.Context(), chart, charthouse.InstallRequest{Name: request.Name}))
	thief := chartOf("{apiVersion: v1, kind: ConfigMap, metadata: {name: drifted}, data: {text: other}}")
	must(cluster.Install(t.Context(), thief, charthouse.InstallRequest{Name: "thief", TakeOwnership: true}))

	ctx, cancel := context.WithCancel(t.Context())
	var watched []charthouse.Drift
	equal(t, cluster.WatchDrift(ctx, request, func(drift charthouse.Drift) {
		watched = append(watched, drift)
		cancel()
	}), nil)
	equal(t, watched[0].Kind, charthouse.DriftChanged)
	equal(t, watched, must(cluster.Drift(t.Context(), request)))
}

func TestClusterCancellationAndTimeout(t *testing.T) {
	cluster, chart := connect(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := charthouse.InstallRequest{
		Name: "stuck", Wait: charthouse.WaitWatcher, Values: []charthouse.Values{charthouse.Set("image=never-ready")},
	}
	request.OnEvent = func(event charthouse.Event) {
		if event.Type == charthouse.EventWaiting {
			cancel()
		}
	}
	outcome, err := cluster.Install(ctx, chart, request)
	failsWith(t, err, context.Canceled)
	failsWith(t, err, charthouse.ErrCancelled)
	equal(t, outcome.Release.Status, charthouse.StatusFailed)

	_, err = cluster.Wait(t.Context(), charthouse.WaitRequest{Name: "stuck", Timeout: 300 * time.Millisecond})
	failsWith(t, err, charthouse.ErrTimeout)
}

func TestClusterPostRender(t *testing.T) {
	cluster, chart := connect(t)
	refusal := errors.New("out of ink")
	request := charthouse.InstallRequest{Name: "post", PostRender: func(string) (string, error) { return "", refusal }}
	_, err := cluster.Install(t.Context(), chart, request)
	failsWith(t, err, refusal)
	failsWith(t, err, charthouse.ErrPostRendererFailed)

	request.PostRender = func(manifest string) (string, error) { return strings.ReplaceAll(manifest, "one", "new"), nil }
	equal(t, strings.Contains(must(cluster.Install(t.Context(), chart, request)).Release.Manifest, "new"), true)
}

// full sets each field of a request that can be written, so that the library has to read them all.
func full[T any]() (request T) {
	for value, index := reflect.ValueOf(&request).Elem(), 0; index < value.NumField(); index++ {
		switch field := value.Field(index); {
		case field.Type() == reflect.TypeFor[string]():
			field.SetString("Not A Name(")
		case field.Kind() == reflect.Bool:
			field.SetBool(true)
		// Of the numbers, 4 is also a version of Helm.
		case field.CanInt():
			field.SetInt(4)
		case field.CanUint():
			field.SetUint(4)
		case field.Kind() == reflect.Pointer:
			field.Set(reflect.New(field.Type().Elem()))
		case field.Kind() == reflect.Slice:
			field.Set(reflect.MakeSlice(field.Type(), 1, 1))
		case field.Kind() == reflect.Map:
			field.Set(reflect.ValueOf(map[string]string{"a": "b"}))
		}
	}
	return request
}

func TestClusterWithoutOIDCHasNoRefreshedTokens(t *testing.T) {
	cluster, _ := connect(t)
	if tokens, err := cluster.RefreshedTokens(); tokens != nil || err != nil {
		t.Errorf("got %v, %v", tokens, err)
	}
	if text := fmt.Sprint(&charthouse.RefreshedTokens{RefreshToken: "hunter2"}); strings.Contains(text, "hunter2") {
		t.Errorf("a token shows in %s", text)
	}
}

func TestClusterKnowsEveryField(t *testing.T) {
	cluster, chart := connect(t)
	ctx := t.Context()
	isRead := func(_ any, err error) {
		t.Helper()
		if err == nil || strings.HasPrefix(err.Error(), "invalid request at") {
			t.Errorf("the request was not read and refused: %v", err)
		}
	}
	install, upgrade := full[charthouse.InstallRequest](), full[charthouse.UpgradeRequest]()
	install.CRDs, install.Wait, install.DryRun = charthouse.CRDsSkip, charthouse.WaitLegacy, charthouse.DryRunServer
	upgrade.CRDs, upgrade.ServerSide = charthouse.CRDsUpdate, charthouse.ServerSideFalse
	uninstall := full[charthouse.UninstallRequest]()
	uninstall.Cascade = charthouse.CascadeOrphan
	isRead(cluster.Install(ctx, chart, install))
	isRead(cluster.Upgrade(ctx, chart, upgrade))
	isRead(cluster.DiffUpgrade(ctx, chart, full[charthouse.DiffUpgradeRequest]()))
	isRead(cluster.DiffRevision(ctx, full[charthouse.DiffRevisionRequest]()))
	isRead(cluster.Uninstall(ctx, uninstall))
	isRead(cluster.Rollback(ctx, full[charthouse.RollbackRequest]()))
	isRead(cluster.Test(ctx, full[charthouse.TestRequest]()))
	isRead(cluster.Get(ctx, full[charthouse.GetRequest]()))
	isRead(cluster.History(ctx, full[charthouse.HistoryRequest]()))
	isRead(cluster.Status(ctx, full[charthouse.StatusRequest]()))
	isRead(cluster.Wait(ctx, full[charthouse.WaitRequest]()))
	isRead(cluster.List(ctx, full[charthouse.ListRequest]()))
	options := full[charthouse.ClusterOptions]()
	options.Kubeconfig, options.Driver = charthouse.KubeconfigText("["), charthouse.DriverConfigMap
	isRead(charthouse.Connect(ctx, options))
}
