package charthouse_test

import (
	"context"
	"runtime/pprof"
	"sync"
	"testing"

	"charthouse"
)

func TestAClusterInMemory(t *testing.T) {
	ctx, chart := t.Context(), must(charthouse.Load(hello, nil))
	seed := map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "seed"}}
	cluster := must(charthouse.InMemory(charthouse.MemoryOptions{Namespace: "shop", Objects: []any{seed}}))
	defer cluster.Close()
	owners := []charthouse.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "seed"}}
	must(cluster.Install(ctx, chart, charthouse.InstallRequest{Name: "web", Wait: charthouse.WaitWatcher, OwnerReferences: owners}))

	deployment := must(cluster.Object("Deployment", "web-hello"))
	equal(t, deployment["spec"].(map[string]any)["replicas"], int64(1))
	deployment["spec"].(map[string]any)["replicas"] = 3
	must(cluster.Put(deployment))
	equal(t, must(cluster.Drift(ctx, charthouse.DriftRequest{Name: "web"}))[0].Fields, []string{"spec.replicas"})

	equal(t, cluster.Fail(charthouse.Fault{At: charthouse.FaultWait, Kind: "Deployment"}), nil)
	_, err := cluster.Wait(ctx, charthouse.WaitRequest{Name: "web"})
	failsWith(t, err, charthouse.ErrNotReady)
	equal(t, cluster.Mend(), nil)
	must(cluster.Wait(ctx, charthouse.WaitRequest{Name: "web"}))

	equal(t, must(cluster.Remove(charthouse.ObjectQuery{Kind: "ConfigMap", Name: "seed"})), 1)
	_, err = cluster.Object("Deployment", "web-hello")
	failsWith(t, err, charthouse.ErrNotFound)
}

func TestWatchesHoldNoThreads(t *testing.T) {
	const watches = 200
	cluster := must(charthouse.InMemory(charthouse.MemoryOptions{}))
	defer cluster.Close()
	must(cluster.Install(t.Context(), must(charthouse.Load(hello, nil)), charthouse.InstallRequest{Name: "web"}))
	must(cluster.Remove(charthouse.ObjectQuery{Kind: "Service"}))
	ctx, stop := context.WithCancel(t.Context())
	before := pprof.Lookup("threadcreate").Count()
	var reported, ended sync.WaitGroup
	reported.Add(watches)
	ended.Add(watches)
	for range watches {
		go func() {
			defer ended.Done()
			equal(t, cluster.WatchDrift(ctx, charthouse.DriftRequest{Name: "web"}, func(charthouse.Drift) { reported.Done() }), nil)
		}()
	}
	reported.Wait()
	if added := pprof.Lookup("threadcreate").Count() - before; added > watches/2 {
		t.Errorf("%d watches took %d threads", watches, added)
	}
	stop()
	ended.Wait()
}
