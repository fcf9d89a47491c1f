// Package operator is the release logic of an operator for the custom resource App. Its tests need no cluster.
package operator

import (
	"context"
	"errors"

	"charthouse"
)

// An App is what the operator reads from its custom resource.
type App struct {
	Name, Namespace, UID string
	Version              string
	IsDeleted            bool
}

// A Verdict is what the operator writes into the resource's status.
type Verdict struct {
	Phase   string
	Requeue bool
}

// Reconcile makes the release of an App be as the App asks.
func Reconcile(ctx context.Context, cluster *charthouse.Cluster, chart *charthouse.Chart, app App) (Verdict, error) {
	if app.IsDeleted {
		request := charthouse.UninstallRequest{Name: app.Name, Namespace: app.Namespace, IgnoreNotFound: true}
		_, err := cluster.Uninstall(ctx, request)
		return verdict("Removed", err)
	}
	owner := charthouse.OwnerReference{APIVersion: "example.com/v1", Kind: "App", Name: app.Name, UID: app.UID, Controller: true}
	outcome, err := cluster.Upgrade(ctx, chart, charthouse.UpgradeRequest{
		Name: app.Name, Namespace: app.Namespace, Install: true, SkipUnchanged: true, RollbackOnFailure: true,
		Values:          []charthouse.Values{charthouse.Map(map[string]any{"image": map[string]any{"tag": app.Version}})},
		OwnerReferences: []charthouse.OwnerReference{owner},
	})
	if outcome != nil && outcome.RolledBack {
		return Verdict{Phase: "RolledBack"}, nil
	}
	return verdict("Ready", err)
}

func verdict(success string, err error) (Verdict, error) {
	failure := new(charthouse.Error)
	switch {
	case err == nil:
		return Verdict{Phase: success}, nil
	case errors.As(err, &failure) && failure.Retryable:
		return Verdict{Phase: "Waiting", Requeue: true}, nil
	default:
		return Verdict{Phase: "Failed"}, err
	}
}
