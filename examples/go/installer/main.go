// Command installer installs or upgrades the chart that it embeds, and leaves nothing half done.
// Usage: installer [-timeout DURATION] [KEY=VALUE...]
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"charthouse"
)

//go:embed all:chart
var files embed.FS

func install(ctx context.Context, timeout time.Duration, settings []string) error {
	chart, err := charthouse.LoadFS(files, "chart", nil)
	if err != nil {
		return err
	}
	retry := charthouse.RetryPolicy{Attempts: 10, Interval: time.Second}
	cluster, err := charthouse.Connect(ctx, charthouse.ClusterOptions{Retry: retry})
	if err != nil {
		return err
	}
	defer cluster.Close()

	request := charthouse.UpgradeRequest{Name: "agent", Install: true, RollbackOnFailure: true, Timeout: timeout}
	for _, setting := range settings {
		request.Values = append(request.Values, charthouse.Set(setting))
	}
	request.OnEvent = func(event charthouse.Event) {
		switch event.Type {
		case charthouse.EventChange:
			fmt.Println(event.Object, event.Action)
		case charthouse.EventReady:
			fmt.Println(event.Object, "ready")
		case charthouse.EventRetrying:
			fmt.Println("retrying:", event.Message)
		}
	}
	outcome, err := cluster.Upgrade(ctx, chart, request)
	if outcome != nil && outcome.RolledBack {
		return fmt.Errorf("rolled back: %w", err)
	} else if err != nil {
		return err
	}
	fmt.Println("revision", outcome.Release.Revision, "is", outcome.Release.Status)
	return nil
}

func main() {
	log.SetFlags(0)
	timeout := flag.Duration("timeout", 5*time.Minute, "how long to wait for the agent")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := install(ctx, *timeout, flag.Args()); err != nil {
		log.Fatal(err)
	}
}
