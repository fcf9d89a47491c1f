// Command restconfig lists releases through a rest.Config, as a controller has one. It is a module of its own, so that
// the package charthouse needs no client-go.
package main

import (
	"context"
	"fmt"
	"log"

	"charthouse"
	"k8s.io/client-go/tools/clientcmd"
)

func list(ctx context.Context) error {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil)
	config, err := loader.ClientConfig()
	if err != nil {
		return err
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return err
	}
	cluster, err := Connect(ctx, config, namespace)
	if err != nil {
		return err
	}
	defer cluster.Close()
	releases, err := cluster.List(ctx, charthouse.ListRequest{})
	for _, release := range releases {
		fmt.Println(release.Name, release.Revision, release.Status)
	}
	return err
}

func main() {
	if err := list(context.Background()); err != nil {
		log.Fatal(err)
	}
}
