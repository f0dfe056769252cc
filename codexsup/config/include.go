package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/codexsup/go-sdk/internal/json5"
)

const (
	includeKey      = "$include"
	maxIncludeDepth = 10
	maxIncludes     = 1000
	maxTreeSize     = 4 * maxFileSize
)

// mount is a file, and the keys under which its value stands.
type mount struct {
	file string
	keys []string
}

// mount reads a file. chain holds the files that led to it.
func (f *files) mount(file string, keys, chain []string) (*json5.Value, error) {
	doc, err := f.parse(file)
	if err != nil {
		return nil, err
	}
	f.mounts = append(f.mounts, mount{file, slices.Clone(keys)})
	return f.expand(doc.Root, keys, append(slices.Clip(chain), file))
}

// expand replaces each $include at or below v.
func (f *files) expand(v *json5.Value, keys, chain []string) (*json5.Value, error) {
	directive := v.At(includeKey)
	v.Items = slices.DeleteFunc(v.Items, func(item *json5.Value) bool { return item.Key == includeKey })
	for i, item := range v.Items {
		expanded, err := f.expand(item, append(keys, item.Key), chain)
		if err != nil {
			return nil, err
		}
		expanded.Key, v.Items[i] = item.Key, expanded
	}
	f.noteReplaced(v)
	if directive == nil {
		return v, nil
	}
	names := []*json5.Value{directive}
	if directive.Is(json5.Array) {
		names = directive.Items
	}
	var whole *json5.Value
	for _, name := range names {
		included, err := f.include(name, keys, chain)
		if err == nil && len(v.Items) > 0 && !included.Is(json5.Object) {
			err = errors.New("the file must hold an object, since other keys stand beside it")
		}
		if _, located := errors.AsType[*Error](err); located {
			return nil, err
		} else if err != nil {
			return nil, &Error{File: name.File, Line: name.Line, Key: includeKey, Problem: err.Error()}
		}
		whole = f.merge(whole, included)
	}
	if whole != nil && len(v.Items) == 0 {
		return whole, nil
	}
	return f.merge(whole, v), nil
}

func (f *files) noteReplaced(v *json5.Value) {
	if !v.Is(json5.Object) {
		return
	}
	last := map[string]*json5.Value{}
	for _, member := range slices.Backward(v.Items) {
		if counted, repeated := last[member.Key]; repeated {
			f.replaced[counted] = append(f.replaced[counted], member)
		} else {
			last[member.Key] = member
		}
	}
}

func (f *files) include(name *json5.Value, keys, chain []string) (*json5.Value, error) {
	if !name.Is(json5.String) {
		return nil, errors.New("expected a path or a list of paths")
	}
	path, err := absolute(name.Text, filepath.Dir(name.File))
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(chain, path):
		return nil, fmt.Errorf("%s includes itself", path)
	case len(chain) > maxIncludeDepth:
		return nil, fmt.Errorf("includes nest more than %d deep", maxIncludeDepth)
	case len(f.mounts) > maxIncludes || f.size > maxTreeSize:
		return nil, fmt.Errorf("the includes pass the limit of %d files or %d MiB", maxIncludes, maxTreeSize>>20)
	}
	f.wanted[path] = true
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(f.main)
	roots := append(filepath.SplitList(os.Getenv("OPENCLAW_INCLUDE_ROOTS")), dir)
	if !slices.ContainsFunc(roots, func(root string) bool { return inside(root, target) }) {
		return nil, fmt.Errorf("%s is outside %s; move it there, or name its folder in OPENCLAW_INCLUDE_ROOTS", target, dir)
	}
	return f.mount(path, keys, chain)
}

func inside(root, target string) bool {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return false
	}
	rel, err := filepath.Rel(root, target)
	return err == nil && filepath.IsLocal(rel)
}

// merge joins two objects by key and two lists end to end. Otherwise over wins.
func (f *files) merge(under, over *json5.Value) *json5.Value {
	switch {
	case under.Is(json5.Array) && over.Is(json5.Array):
		over.Items = append(under.Items, over.Items...)
	case under.Is(json5.Object) && over.Is(json5.Object):
		earlier := map[string]*json5.Value{}
		for _, member := range under.Items {
			earlier[member.Key] = member
		}
		members := under.Items
		for _, member := range over.Members() {
			members = append(members, f.merge(earlier[member.Key], member))
		}
		if replaced := f.replaced[under]; replaced != nil {
			f.replaced[over] = append(f.replaced[over], replaced...)
		}
		over.Items = members
		over.Items = over.Members()
	}
	return over
}
