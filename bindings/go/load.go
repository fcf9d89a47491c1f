//go:build cgo

package charthouse

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
)

// Load loads a chart from a folder or a .tgz.
func Load(path string, options *LoadOptions) (*Chart, error) {
	return load(loadPath, []byte(path), options)
}

// FromArchive loads a chart from the bytes of a .tgz.
func FromArchive(archive []byte, options *LoadOptions) (*Chart, error) {
	return load(loadArchive, archive, options)
}

// FromFiles loads a chart from the paths and contents of its files, as if they were in a folder.
func FromFiles(files map[string][]byte, options *LoadOptions) (*Chart, error) {
	return load(loadFiles, files, options)
}

// LoadFS loads the folder or the .tgz that has this name in fsys, where "." is the root.
//
// Embed a folder with "//go:embed all:folder". Without "all:", Go leaves out templates/_helpers.tpl.
//
// Links are held to the rule of Load. In a file system that is not on disk, any link needs AllowOutsideLinks.
func LoadFS(fsys fs.FS, name string, options *LoadOptions) (*Chart, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, causedBy(ErrIO, err)
	}
	if !info.IsDir() {
		archive, err := fs.ReadFile(fsys, name)
		if err != nil {
			return nil, causedBy(ErrIO, err)
		}
		return FromArchive(archive, options)
	}
	reader := folderReader{fsys: fsys, files: map[string][]byte{}}
	if options == nil || !options.AllowOutsideLinks {
		reader.checkLinks = sync.OnceValue(func() error { return checkLinks(fsys, name, options) })
	}
	if err := reader.read(name, "", false); err != nil {
		if own, isOwn := err.(*Error); isOwn {
			return nil, own
		}
		return nil, causedBy(ErrIO, err)
	}
	return FromFiles(reader.files, options)
}

// checkLinks has Load judge the links of a folder, as a file system does not say where they lead.
func checkLinks(fsys fs.FS, name string, options *LoadOptions) error {
	folder, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer folder.Close()
	onDisk, isOnDisk := folder.(*os.File)
	if !isOnDisk {
		return newError(ErrInvalidChart, name+" holds a link that may lead anywhere; to follow it, set AllowOutsideLinks")
	}
	chart, err := Load(onDisk.Name(), options)
	if err != nil {
		return err
	}
	return chart.Close()
}

type folderReader struct {
	fsys  fs.FS
	files map[string][]byte
	// Nil if links may lead anywhere.
	checkLinks func() error
}

func (r folderReader) read(folder, prefix string, isBehindLink bool) error {
	entries, err := fs.ReadDir(r.fsys, folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		location, name := path.Join(folder, entry.Name()), path.Join(prefix, entry.Name())
		isCheckedLink := entry.Type()&fs.ModeSymlink != 0 && r.checkLinks != nil
		if isBehindLink && strings.EqualFold(entry.Name(), ".git") {
			continue
		}
		if isCheckedLink {
			if err := r.checkLinks(); err != nil {
				return err
			}
		}
		// Helm follows links, which fs.WalkDir would not.
		info, err := fs.Stat(r.fsys, location)
		switch {
		case err != nil:
		case info.IsDir():
			err = r.read(location, name, isBehindLink || isCheckedLink)
		case info.Mode().IsRegular():
			r.files[name], err = fs.ReadFile(r.fsys, location)
		default:
			err = fmt.Errorf("%s is neither a file nor a folder", location)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func load[S any](call func(S, []byte) (result, error), source S, options *LoadOptions) (*Chart, error) {
	if options == nil {
		options = new(LoadOptions)
	}
	request, err := encode(options)
	if err != nil {
		return nil, err
	}
	loaded, err := call(source, request)
	if err != nil {
		return nil, err
	}
	return &Chart{loaded.chart()}, nil
}
