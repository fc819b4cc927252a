// Archive packs a folder as a .tar.gz or a .zip whose bytes depend only on the names and contents of its files.
//
//	archive OUTPUT FOLDER
//
// The archive has one top folder, named as the output is.
package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// stamp is early, yet in every time zone within the range of a zip file.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// An adder starts the next file of an archive, and returns where its content goes.
type adder func(name string, mode fs.FileMode, size int64) (io.Writer, error)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: archive OUTPUT FOLDER")
		os.Exit(2)
	}
	if err := pack(os.Args[1], os.DirFS(os.Args[2])); err != nil {
		fmt.Fprintln(os.Stderr, "archive:", err)
		os.Exit(1)
	}
}

func pack(output string, files fs.FS) (err error) {
	out, err := os.Create(output)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	if top, ok := strings.CutSuffix(filepath.Base(output), ".zip"); ok {
		return writeZip(out, top, files)
	}
	return writeTar(out, strings.TrimSuffix(filepath.Base(output), ".tar.gz"), files)
}

func writeZip(out io.Writer, top string, files fs.FS) error {
	archive := zip.NewWriter(out)
	err := addAll(top, files, func(name string, mode fs.FileMode, _ int64) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(mode)
		return archive.CreateHeader(header)
	})
	return errors.Join(err, archive.Close())
}

func writeTar(out io.Writer, top string, files fs.FS) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	err := addAll(top, files, func(name string, mode fs.FileMode, size int64) (io.Writer, error) {
		return archive, archive.WriteHeader(&tar.Header{Name: name, Mode: int64(mode), Size: size, ModTime: stamp})
	})
	return errors.Join(err, archive.Close(), compressed.Close())
}

func addAll(top string, files fs.FS, add adder) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(name, "bin/") || strings.HasPrefix(name, "lib/gputrace/") {
			mode = 0o755
		}
		w, err := add(path.Join(top, name), mode, int64(len(content)))
		if err == nil {
			_, err = w.Write(content)
		}
		return err
	})
}
