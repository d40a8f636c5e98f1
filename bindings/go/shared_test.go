package bloomwire

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAnotherProcessSharesTheFilter(t *testing.T) {
	if path := os.Getenv("SHARED_FILTER"); path != "" {
		must(must(OpenShared(path, nil)).InsertString("from the child")) // and it exits without closing
		return
	}
	path := filepath.Join(t.TempDir(), "f")
	users := must(NewShared(path, 1000, 1e-6))
	child := exec.Command(os.Args[0], "-test.run="+t.Name())
	child.Env = append(os.Environ(), "SHARED_FILTER="+path)
	ok(child.Run())
	equal(t, must(users.InsertBatchReporting(nil, StringKeys([]string{"from the child", "own"}))), []bool{false, true})
	snapshot := must(users.Snapshot())
	refused(t, snapshot.Save(path), ErrInUse)
	ok(errors.Join(users.Checkpoint(), users.Close()))
	equal(t, must(os.ReadFile(path)), fileOf(snapshot))
	refused(t, users.Checkpoint(), ErrClosed)
}

func TestASharedFileKeepsItsParameters(t *testing.T) {
	path, secret, geometry := filepath.Join(t.TempDir(), "f"), make([]byte, 16), plan(Classic, 100)
	refused(t, failure(OpenShared(path, nil)), fs.ErrNotExist)
	ok(must(CreateShared(path, geometry, Hasher{IgnoreCase: true}, secret)).Close())
	refused(t, failure(CreateShared(path, plan(Classic, 200), Hasher{IgnoreCase: true}, secret)), ErrMismatchSize)
	refused(t, failure(OpenShared(path, nil)), ErrSecretRequired)
	users := must(OpenShared(path, secret))
	defer users.Close()
	equal(t, must(users.Geometry()), geometry)
	equal(t, must(users.InsertString("Ada")) && must(users.ContainsString("ADA")), true)
	refused(t, failure(users.ContainsUint64(7)), ErrIntegerAsText)
}
