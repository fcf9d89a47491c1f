// Command puller renders the chart at a URL, and the address of a name. Usage: puller URL NAME [AUTHORITY]
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"charthouse"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	sources := must(charthouse.NewSources(charthouse.SourceOptions{}))
	request := charthouse.PullRequest{Chart: os.Args[1]}
	if len(os.Args) > 3 {
		request.Access.CAFile = os.Args[3]
	}
	chart := must(sources.Load(ctx, request))
	values := []charthouse.Values{charthouse.Set("name=" + os.Args[2])}
	fmt.Print(must(chart.Render(ctx, charthouse.RenderRequest{Name: "r", Values: values, EnableDNS: true})).Manifest())
}
