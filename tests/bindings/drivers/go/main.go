package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"charthouse"
)

func render(path, text string) (string, error) {
	var job struct {
		charthouse.RenderRequest
		Layers []struct {
			Map       map[string]any
			File, Set string
		} `json:"values"`
	}
	if err := json.Unmarshal([]byte(text), &job); err != nil {
		return "", err
	}
	for _, layer := range job.Layers {
		job.Values = append(job.Values, charthouse.Map(layer.Map), charthouse.Set(layer.Set))
		if layer.File != "" {
			job.Values = append(job.Values, charthouse.File(layer.File))
		}
	}
	chart, err := charthouse.Load(path, nil)
	if err != nil {
		return "", err
	}
	defer chart.Close()
	rendered, err := chart.Render(context.Background(), job.RenderRequest)
	if err != nil {
		return "", err
	}
	return rendered.Manifest(), nil
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		path, text, _ := strings.Cut(lines.Text(), "\t")
		manifest, err := render(path, text)
		failure := &charthouse.Error{Code: "ok"}
		if err != nil && !errors.As(err, &failure) {
			log.Fatal(err)
		}
		fmt.Printf("%s %d\n%s", failure.Code, len(manifest), manifest)
	}
}
