// Command render renders a chart and lists its objects. Usage: render CHART
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"charthouse"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: render CHART")
	}
	chart, err := charthouse.Load(os.Args[1], nil)
	if err != nil {
		log.Fatal(err)
	}
	defer chart.Close()

	rendered, err := chart.Render(context.Background(), charthouse.RenderRequest{
		Name:        "web",
		Namespace:   "demo",
		Values:      []charthouse.Values{charthouse.Map(map[string]any{"replicaCount": 3})},
		KubeVersion: "1.34.0",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(rendered.Manifest())

	objects, err := rendered.Objects()
	if err != nil {
		log.Fatal(err)
	}
	for _, object := range objects {
		log.Printf("%s %s comes from %s", object.Kind, object.Name, object.Source)
	}
}
