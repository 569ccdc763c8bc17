package registry

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestAFolderGoesThoughAFileIsStoredMeanwhile(t *testing.T) {
	dir := Dir(filepath.Join(t.TempDir(), "session"))
	for range 200 {
		if err := os.Mkdir(string(dir), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(dir.Path(metaFile), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		var caller sync.WaitGroup
		caller.Go(func() {
			for {
				if _, err := os.Stat(dir.Path(metaFile)); err != nil {
					break // the removal is under way
				}
			}
			_ = os.WriteFile(dir.Path("late"), nil, 0o600) // the folder may have gone first
		})
		if err := dir.RemoveFolder(); err != nil {
			t.Fatal(err)
		}
		caller.Wait()
	}
}
