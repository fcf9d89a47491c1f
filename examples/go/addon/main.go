// Command addon ensures an add-on that is only a folder of templates, which pick their API version by the cluster. It
// leaves alone a copy that someone else has installed.
package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log"

	"charthouse"
)

//go:embed all:manifests
var files embed.FS

func ensure(ctx context.Context) (*charthouse.Outcome, error) {
	metadata := &charthouse.Metadata{APIVersion: "v2", Name: "dns-budget", Version: "1.0.0"}
	chart, err := charthouse.LoadFS(files, "manifests", &charthouse.LoadOptions{Metadata: metadata})
	if err != nil {
		return nil, err
	}
	cluster, err := charthouse.Connect(ctx, charthouse.ClusterOptions{})
	if err != nil {
		return nil, err
	}
	defer cluster.Close()
	return cluster.Upgrade(ctx, chart, charthouse.UpgradeRequest{Name: metadata.Name, Install: true, SkipUnchanged: true})
}

func main() {
	log.SetFlags(0)
	outcome, err := ensure(context.Background())
	if errors.Is(err, charthouse.ErrNotOwned) {
		log.Fatal("someone else has installed the add-on: ", err)
	} else if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome.Reason)
	for _, change := range outcome.Changes {
		fmt.Println(change.Object.APIVersion, change.Object, change.Action)
	}
}
