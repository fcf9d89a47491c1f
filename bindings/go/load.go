package charthouse

import (
	"fmt"
	"io/fs"
	"path"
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
	files := map[string][]byte{}
	if err := readFolder(fsys, name, "", files); err != nil {
		return nil, causedBy(ErrIO, err)
	}
	return FromFiles(files, options)
}

func readFolder(fsys fs.FS, folder, prefix string, files map[string][]byte) error {
	entries, err := fs.ReadDir(fsys, folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		location, name := path.Join(folder, entry.Name()), path.Join(prefix, entry.Name())
		// Helm follows links, which fs.WalkDir would not.
		info, err := fs.Stat(fsys, location)
		switch {
		case err != nil:
		case info.IsDir():
			err = readFolder(fsys, location, name, files)
		case info.Mode().IsRegular():
			files[name], err = fs.ReadFile(fsys, location)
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
