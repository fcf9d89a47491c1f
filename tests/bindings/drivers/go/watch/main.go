// Command watch watches the drift of releases until its input ends, and prints each as it comes.
// Usage: watch NAMESPACE/NAME...
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"charthouse"
)

func main() {
	ctx := context.Background()
	cluster, err := charthouse.Connect(ctx, charthouse.ClusterOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, release := range os.Args[1:] {
		namespace, name, _ := strings.Cut(release, "/")
		go func() {
			report := func(drift charthouse.Drift) { fmt.Println(release, drift.Object.Kind, drift.Kind) }
			log.Fatal(cluster.WatchDrift(ctx, charthouse.DriftRequest{Name: name, Namespace: namespace}, report))
		}()
	}
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		log.Fatal(err)
	}
}
