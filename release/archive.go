package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"time"
)

// An archive is a file of a release.
type archive struct {
	name, version string
	data          []byte
}

// namePrefix starts the name of every archive of a version.
func namePrefix(version string) string { return "stockade_" + version + "_" }

// pack makes the archive for a binary that was built from root. Its bytes owe
// nothing to the clock, the user or the folder.
func pack(t target, root, binary string, notices []notice) (archive, error) {
	s, err := readStamp(binary)
	if err != nil {
		return archive{}, err
	}
	text, err := noticesText(root, s, notices)
	if err != nil {
		return archive{}, err
	}
	entries, err := contents(root, binary, text)
	if err != nil {
		return archive{}, err
	}
	folder := namePrefix(s.version) + t.os + "_" + t.arch
	write, suffix := writeTar, ".tar.gz"
	if t.os == "windows" {
		write, suffix = writeZip, ".zip"
	}
	var data bytes.Buffer
	err = write(&data, folder, s.committed, entries)
	return archive{folder + suffix, s.version, data.Bytes()}, err
}

func writeTar(w io.Writer, folder string, date time.Time, entries []entry) error {
	compressed := gzip.NewWriter(w)
	files := tar.NewWriter(compressed)
	for _, e := range entries {
		err := files.WriteHeader(&tar.Header{Name: folder + "/" + e.name, Mode: int64(e.mode), Size: int64(len(e.data)), ModTime: date})
		if err == nil {
			_, err = files.Write(e.data)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(files.Close(), compressed.Close())
}

func writeZip(w io.Writer, folder string, date time.Time, entries []entry) error {
	files := zip.NewWriter(w)
	for _, e := range entries {
		header := &zip.FileHeader{Name: folder + "/" + e.name, Method: zip.Deflate, Modified: date}
		header.SetMode(e.mode)
		file, err := files.CreateHeader(header)
		if err == nil {
			_, err = file.Write(e.data)
		}
		if err != nil {
			return err
		}
	}
	return files.Close()
}
