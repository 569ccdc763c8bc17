package release_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

// forbidden says why file, a path from the top of the project, may not import our package imported.
func forbidden(file, imported string) (why string) {
	rank := func(name string) int {
		top, _, _ := strings.Cut(name, "/")
		return slices.Index([]string{"cmd", "cli", "automation", "viewer", "host", "registry"}, top)
	}
	inEmulator := func(name string) bool { return strings.HasPrefix(name+"/", "host/vt/") }
	switch {
	case imported == "registry/testkit":
		if !strings.HasSuffix(file, "_test.go") && !strings.HasPrefix(file, "cmd/e2e/") {
			return "only tests may use it"
		}
	case rank(file) < 0 || rank(imported) < 0:
		return "one of them is outside the known folders"
	case rank(imported) < rank(file):
		return "imports point down: cmd, cli, automation, viewer, host, registry"
	case inEmulator(file) && !inEmulator(imported):
		return "the emulator imports nothing of ours"
	}
	return ""
}

// The files are parsed, not built, so that those of other systems count too.
func TestImportsPointDown(t *testing.T) {
	project := os.DirFS(e2e.Project)
	checked := 0
	err := fs.WalkDir(project, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name := entry.Name(); entry.IsDir() && file != "." && (name[0] == '.' || name == "node_modules" || name == "testdata") {
			return fs.SkipDir
		}
		if path.Ext(file) != ".go" {
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), e2e.Project+"/"+file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "localterm/"); ours {
				checked++
				if why := forbidden(file, imported); why != "" {
					t.Errorf("%s imports %s: %s", file, imported, why)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func TestImportRuleCatchesBreaches(t *testing.T) {
	for file, imported := range map[string]string{
		"registry/a.go":     "host/wire",
		"viewer/a_test.go":  "automation/server/api",
		"host/vt/a.go":      "host/wire",
		"host/vt/a_test.go": "registry",
		"cli/a.go":          "registry/testkit",
		"util/a.go":         "registry",
	} {
		if forbidden(file, imported) == "" {
			t.Errorf("%s may import %s", file, imported)
		}
	}
}
