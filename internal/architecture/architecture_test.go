// Package architecture holds the module to the layout in docs/architecture.md.
package architecture

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/nodefit/nodefit/"

var root = os.DirFS("../..")

const belowFramework = "features inference matching release"

// mayImport lists the public packages that each may import, besides internal ones.
var mayImport = map[string]string{
	"framework/admission":     "framework " + belowFramework,
	"kubeletconfig/providers": "kubeletconfig release",
	"framework/kubelet":       "framework kubeletconfig " + belowFramework,
	"framework/fit":           "framework kubeletconfig podutil " + belowFramework,
	"framework/frameworktest": "framework framework/fit " + belowFramework,
	"framework":               belowFramework,
	"kubeletconfig":           "features release",
	"features":                "inference release",
	"inference":               "podutil release",
	"podutil":                 "release",
	"labels":                  "release",
	".":                       "",
	"matching":                "",
	"release":                 "",
	"internal/names":          "release",
	"internal/workload":       "release",
	"internal/late":           "release",
	"internal/releases":       "release",
}

// eachFile visits the Go files of the root module.
func eachFile(t *testing.T, visit func(dir string, isTest bool, file *ast.File)) {
	t.Helper()
	visited := 0
	require.NoError(t, fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if name == "conformance" || name == "examples/webhook" || name == ".git" {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" {
			return err
		}
		source, err := fs.ReadFile(root, name)
		require.NoError(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ParseComments)
		require.NoError(t, err)
		visit(path.Dir(name), strings.HasSuffix(name, "_test.go"), file)
		visited++
		return nil
	}))
	require.Greater(t, visited, 50)
}

func isProgram(dir string) bool {
	return strings.HasPrefix(dir, "examples/") || strings.HasPrefix(dir, "cmd/") || strings.HasPrefix(dir, "internal/cli")
}

func TestImportsPointDown(t *testing.T) {
	eachFile(t, func(dir string, isTest bool, file *ast.File) {
		if isTest {
			return
		}
		if isProgram(dir) {
			for _, spec := range file.Imports {
				isCommand := dir == "cmd/nodefit" || dir == "examples/preflight" || strings.HasPrefix(dir, "internal/")
				assert.True(t, isCommand || !strings.Contains(spec.Path.Value, module+"internal/"), "a user cannot copy %s", dir)
			}
			return
		}
		allowed, listed := mayImport[dir]
		assert.True(t, listed || strings.HasPrefix(dir, "internal/"), "%s is not in the layout", dir)
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			assert.NotContains(t, []string{"unsafe", "os", "log", "log/slog", "k8s.io/klog/v2"}, imported, "the library is pure: %s", dir)
			assert.NotRegexp(t, `^internal/cli|cobra|doublestar|go-json-experiment|x/term`, imported, "only the command may import this: %s", dir)
			if ours && !strings.HasPrefix(imported, "internal/") {
				assert.Contains(t, strings.Fields(allowed), imported, dir)
			}
		}
		for _, declaration := range file.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			assert.False(t, ok && function.Name.Name == "init", "%s has an init function", dir)
		}
	})
}

func TestEveryPackageHasADocAndEveryPublicOneACheckedExample(t *testing.T) {
	documented, shown := map[string]bool{}, map[string]bool{}
	eachFile(t, func(dir string, isTest bool, file *ast.File) {
		if !isTest {
			documented[dir] = documented[dir] || file.Doc != nil
		}
		shown[dir] = shown[dir] || slices.ContainsFunc(doc.Examples(file), func(e *doc.Example) bool { return e.Output != "" })
	})
	for dir := range documented {
		_, isLibrary := mayImport[dir]
		assert.True(t, documented[dir] && (shown[dir] || !isLibrary || strings.HasPrefix(dir, "internal/")), dir)
	}
}

func TestTheRootModuleStaysLight(t *testing.T) {
	goMod, err := fs.ReadFile(root, "go.mod")
	require.NoError(t, err)
	for _, floor := range []string{"\ngo 1.25.0\n", "k8s.io/api v0.35.0\n", "k8s.io/apimachinery v0.35.0\n"} {
		assert.Contains(t, strings.ReplaceAll(string(goMod), "\r", ""), floor)
	}
	assert.NotRegexp(t, `replace|k8s.io/(client-go|component-|kubernetes|kubelet|apiserver)`, string(goMod))
}
