package layout

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	module = "github.com/codexsup/go-sdk/"
	driver = module + "codexsup/internal/driver"
)

// rawReads may be asked for through Conn.Call, which could send anything.
var rawReads = []string{"thread/loaded/list", "account/read"}

// writes reports whether a method changes something in a Codex, here or on a node.
func writes(method *types.Func) bool {
	signature := method.Signature()
	if signature.Recv() == nil {
		return false
	}
	takes := func(name string) bool {
		return slices.ContainsFunc(slices.Collect(signature.Params().Variables()), func(v *types.Var) bool { return v.Type().String() == name })
	}
	switch strings.TrimPrefix(signature.Recv().Type().String(), "*") {
	case module + "appserver.Conn":
		return takes(module + "appserver.Fence")
	case module + "appserver.Request":
		return takes("context.Context")
	case module + "codexsup/internal/fleet.Turn":
		return !slices.Contains([]string{"Events", "Fate"}, method.Name()) && method.Exported()
	}
	return false
}

// writeSites lists each place where the package names such a method.
func writeSites(p *packages.Package) (sites []string) {
	for _, file := range p.Syntax {
		reads := map[ast.Node]bool{}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && len(call.Args) > 1 {
				name := p.TypesInfo.Types[call.Args[1]].Value
				reads[call.Fun] = name != nil && name.Kind() == constant.String && slices.Contains(rawReads, constant.StringVal(name))
			}
			selector, ok := node.(*ast.SelectorExpr)
			if !ok {
				continue
			}
			method, ok := p.TypesInfo.Uses[selector.Sel].(*types.Func)
			if ok && (writes(method) || method.FullName() == "(*"+module+"appserver.Conn).Call" && !reads[selector]) {
				sites = append(sites, p.Fset.Position(selector.Pos()).String()+": "+method.Name())
			}
		}
	}
	return sites
}

func TestOnlyTheDriverWritesToCodex(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax, Context: t.Context()}, module+"...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages do not load:", err)
	}
	seen := 0
	for _, p := range loaded {
		switch sites := writeSites(p); {
		case p.PkgPath == driver:
			seen = len(sites)
		case strings.HasPrefix(p.PkgPath, module+"appserver"), strings.HasPrefix(p.PkgPath, module+"internal/verify/"):
			// These are the client itself, and what plays other Codex clients in tests.
		case len(sites) > 0:
			t.Errorf("%s writes to Codex:\n%s", p.PkgPath, strings.Join(sites, "\n"))
		}
	}
	if seen < 20 {
		t.Errorf("the driver has only %d writes, so the test has lost sight of them", seen)
	}
}
