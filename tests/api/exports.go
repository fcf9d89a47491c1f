// Command exports prints the exported declarations of a Go package, without comments. Usage: exports FOLDER
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func isOfExportedType(function *ast.FuncDecl) bool {
	exported := true
	if function.Recv != nil {
		ast.Inspect(function.Recv.List[0].Type, func(node ast.Node) bool {
			if name, isName := node.(*ast.Ident); isName && !name.IsExported() {
				exported = false
			}
			return true
		})
	}
	return exported
}

func main() {
	paths, _ := filepath.Glob(filepath.Join(os.Args[1], "*.go"))
	var declarations []string
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			log.Fatal(err)
		}
		ast.FileExports(file)
		for _, declaration := range file.Decls {
			if function, isFunction := declaration.(*ast.FuncDecl); isFunction {
				if function.Body = nil; !isOfExportedType(function) {
					continue
				}
			}
			// With no positions and no padding, a new field or comment leaves the other lines alone.
			var text strings.Builder
			if err := (&printer.Config{Mode: printer.RawFormat}).Fprint(&text, token.NewFileSet(), declaration); err != nil {
				log.Fatal(err)
			}
			declarations = append(declarations, text.String())
		}
	}
	slices.Sort(declarations)
	fmt.Println(strings.Join(declarations, "\n"))
}
