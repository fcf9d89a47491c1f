// Prints the seconds of one batch through Go. Usage: batch CHART COUNT
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"charthouse"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	chart := must(charthouse.Load(os.Args[1], nil))
	requests := make([]charthouse.RenderRequest, must(strconv.Atoi(os.Args[2])))
	for number := range requests {
		requests[number].Name = fmt.Sprint("r", number)
		requests[number].Values = []charthouse.Values{charthouse.Set(fmt.Sprint("nameOverride=n", number))}
	}
	// Templates are compiled on first use.
	must(chart.Render(context.Background(), requests[0]))
	start := time.Now()
	results := must(chart.RenderMany(context.Background(), requests, nil))
	fmt.Println(time.Since(start).Seconds())
	for _, result := range results {
		must(result.Rendered, result.Err)
	}
}
