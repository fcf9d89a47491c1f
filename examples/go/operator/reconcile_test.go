package operator

import (
	"errors"
	"testing"

	"charthouse"
)

type world struct {
	*testing.T
	cluster *charthouse.MemoryCluster
	chart   *charthouse.Chart
	app     App
}

// installed has the App "web" at version 1.
func installed(t *testing.T) *world {
	w := &world{T: t, app: App{Name: "web", Version: "1"}}
	app := map[string]any{"apiVersion": "example.com/v1", "kind": "App", "metadata": map[string]any{"name": "web"}}
	var err error
	w.cluster, err = charthouse.InMemory(charthouse.MemoryOptions{APIVersions: []string{"example.com/v1/App"}, Objects: []any{app}})
	w.check(err)
	t.Cleanup(func() { w.cluster.Close() })
	w.chart, err = charthouse.Load("../../charts/hello", nil)
	w.check(err)
	w.expect(Verdict{Phase: "Ready"}, 1)
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// expect reconciles the App, and checks the verdict and the number of revisions.
func (w *world) expect(want Verdict, revisions int) {
	w.Helper()
	got, err := Reconcile(w.Context(), w.cluster.Cluster, w.chart, w.app)
	w.check(err)
	records, err := w.cluster.Objects(charthouse.ObjectQuery{Kind: "Secret", Selector: "owner=helm"})
	w.check(err)
	if got != want || len(records) != revisions {
		w.Fatalf("got %v and %d revisions, want %v and %d", got, len(records), want, revisions)
	}
}

func TestADeletedObjectComesBackWithNoNewRevision(t *testing.T) {
	w := installed(t)
	_, err := w.cluster.Remove(charthouse.ObjectQuery{Kind: "Service"})
	w.check(err)
	w.expect(Verdict{Phase: "Ready"}, 1)
	_, err = w.cluster.Object("Service", "web-hello")
	w.check(err)
}

func TestAVersionThatDoesNotStartIsRolledBack(t *testing.T) {
	w := installed(t)
	w.check(w.cluster.Fail(charthouse.Fault{At: charthouse.FaultWait, Image: "nginx:2"}))
	w.app.Version = "2"
	w.expect(Verdict{Phase: "RolledBack"}, 3)
}

func TestAnOutageIsTriedAgain(t *testing.T) {
	w := installed(t)
	w.check(w.cluster.Fail(charthouse.Fault{At: charthouse.FaultRequest, Status: 503}))
	w.expect(Verdict{Phase: "Waiting", Requeue: true}, 1)
	w.check(w.cluster.Mend())
	w.expect(Verdict{Phase: "Ready"}, 1)
}

func TestADeletedAppLeavesNothing(t *testing.T) {
	w := installed(t)
	w.app.IsDeleted = true
	w.expect(Verdict{Phase: "Removed"}, 0)
	if _, err := w.cluster.Object("Deployment", "web-hello"); !errors.Is(err, charthouse.ErrNotFound) {
		t.Fatalf("got %v, want no Deployment", err)
	}
}
