// Command inprocess times renders of a loaded chart through the Go binding and through Helm's SDK, side by side.
//
// Usage: inprocess [-time DURATION] CHART.tgz...
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"charthouse"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader"
	release "helm.sh/helm/v4/pkg/release/v1"
)

const (
	kubeVersion = "1.34.0"
	rounds      = 5
)

// A renderer renders once, and returns the number of documents, hooks included.
type renderer func() int

func must[T any](value T, err error) T {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	return value
}

func documents(manifest string) int { return strings.Count("\n"+manifest, "\n---\n# Source: ") }

// helm does a client-only install, as "helm template" does once it has loaded the chart.
func helm(path string) renderer {
	chart := must(loader.Load(path))
	version := must(common.ParseKubeVersion(kubeVersion))
	return func() int {
		install := action.NewInstall(action.NewConfiguration())
		install.DryRunStrategy = action.DryRunClient
		install.ReleaseName, install.Namespace, install.KubeVersion, install.Replace = "r", "demo", version, true
		rendered := must(install.Run(chart, map[string]any{})).(*release.Release)
		return documents(rendered.Manifest) + len(rendered.Hooks)
	}
}

func ours(path string) renderer {
	chart := must(charthouse.Load(path, nil))
	request := charthouse.RenderRequest{Name: "r", Namespace: "demo", KubeVersion: kubeVersion}
	return func() int { return documents(must(chart.Render(context.Background(), request)).Manifest()) }
}

// measure returns the milliseconds that pass for each render while some goroutines keep rendering.
func measure(render renderer, goroutines int, duration time.Duration) float64 {
	runtime.GC()
	var count atomic.Int64
	var group sync.WaitGroup
	start := time.Now()
	for range goroutines {
		group.Go(func() {
			for time.Since(start) < duration {
				render()
				count.Add(1)
			}
		})
	}
	group.Wait()
	return time.Since(start).Seconds() * 1000 / float64(count.Load())
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

func main() {
	duration := flag.Duration("time", 500*time.Millisecond, "the length of each of the five samples")
	flag.Parse()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	log.SetOutput(os.Stderr)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "chart\tHelm's SDK\tCharthouse\tratio\ttwo goroutines")
	for _, path := range flag.Args() {
		theirs, ours := helm(path), ours(path)
		if expected, found := theirs(), ours(); expected != found {
			log.Fatalf("%s: Helm renders %d documents and Charthouse %d", path, expected, found)
		}
		var helmTimes, oneTimes, twoTimes []float64
		for range rounds {
			helmTimes = append(helmTimes, measure(theirs, 1, *duration))
			oneTimes = append(oneTimes, measure(ours, 1, *duration))
			twoTimes = append(twoTimes, measure(ours, 2, *duration))
		}
		helm, one, two := median(helmTimes), median(oneTimes), median(twoTimes)
		name := filepath.Base(filepath.Dir(path))
		fmt.Fprintf(table, "%s\t%.1f ms\t%.2f ms\t%.1fx\t%.2fx\n", name, helm, one, helm/one, one/two)
	}
	table.Flush()
}
