package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// mutated are the folders whose code is changed.
var mutated = []string{"model", "codexsup/internal/driver"}

type change string

const (
	negate change = "negate"
	drop   change = "drop"
)

// site is one condition or statement that can be changed.
type site struct {
	// name stays the same while the code moves within its function.
	name       string
	file, text string
	change     change
	line       int
	start, end int
}

func (s site) String() string {
	return fmt.Sprintf("%s (line %d): %s %.100s", s.name, s.line, s.change, s.text)
}

func allSites() ([]site, error) {
	var all []site
	for _, dir := range mutated {
		files, _ := filepath.Glob(dir + "/*.go") // The pattern is well formed.
		if len(files) == 0 {
			return nil, fmt.Errorf("there is no Go file in %s; run this from the module's root", dir)
		}
		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") {
				continue
			}
			source, err := os.ReadFile(file)
			if err != nil {
				return nil, err
			}
			sites, err := sitesIn(filepath.ToSlash(file), source)
			if err != nil {
				return nil, err
			}
			all = append(all, sites...)
		}
	}
	return all, nil
}

func sitesIn(file string, source []byte) ([]site, error) {
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, file, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var sites []site
	repeats := map[string]int{}
	for _, declaration := range parsed.Decls {
		function := "var"
		if f, ok := declaration.(*ast.FuncDecl); ok {
			function = f.Name.Name
		}
		visitSites(declaration, func(c change, node ast.Node) {
			start, end := positions.Position(node.Pos()), positions.Position(node.End())
			text := strings.Join(strings.Fields(string(source[start.Offset:end.Offset])), " ")
			key := fmt.Sprintln(file, function, c, text)
			repeats[key]++
			sum := sha256.Sum256(fmt.Append(nil, key, repeats[key]))
			sites = append(sites, site{
				name: fmt.Sprintf("%s/%s:%s:%x", path.Base(path.Dir(file)), path.Base(file), function, sum[:3]),
				file: file, text: text, change: c, line: start.Line, start: start.Offset, end: end.Offset,
			})
		})
	}
	return sites, nil
}

func visitSites(root ast.Node, found func(change, ast.Node)) {
	for node := range ast.Preorder(root) {
		var statements []ast.Stmt
		switch node := node.(type) {
		case *ast.IfStmt:
			found(negate, node.Cond)
		case *ast.SwitchStmt:
			if node.Tag != nil {
				break // Its cases are values, not conditions.
			}
			for _, clause := range node.Body.List {
				for _, condition := range clause.(*ast.CaseClause).List {
					found(negate, condition)
				}
			}
		case *ast.BlockStmt:
			statements = node.List
		case *ast.CaseClause:
			statements = node.Body
		case *ast.CommClause:
			statements = node.Body
		}
		for _, statement := range statements {
			if droppable(statement) {
				found(drop, statement)
			}
		}
	}
}

// droppable leaves out declarations and panics, without which code does not compile.
func droppable(statement ast.Stmt) bool {
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		return statement.Tok != token.DEFINE
	case *ast.IncDecStmt:
		return true
	case *ast.ExprStmt:
		if call, ok := statement.X.(*ast.CallExpr); ok {
			name, ok := call.Fun.(*ast.Ident)
			return !ok || name.Name != "panic"
		}
		return true
	}
	return false
}

// draw ranks each site by its own name, so that an edit elsewhere changes
// little of the sample.
func draw(sites []site, seed uint64, n int) []site {
	ranked := slices.SortedFunc(slices.Values(sites), func(a, b site) int {
		return bytes.Compare(rank(seed, a.name), rank(seed, b.name))
	})
	sample := ranked[:min(n, len(ranked))]
	slices.SortFunc(sample, func(a, b site) int { return strings.Compare(a.name, b.name) })
	return sample
}

func rank(seed uint64, name string) []byte {
	sum := sha256.Sum256(fmt.Append(nil, seed, " ", name))
	return sum[:]
}
