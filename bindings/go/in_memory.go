//go:build cgo

package charthouse

import (
	"context"
	"fmt"
)

// A MemoryCluster is a [Cluster] whose objects are in memory, with the means to seed and read them, and to make things
// fail. Hand its Cluster to the code under test.
type MemoryCluster struct{ *Cluster }

// InMemory makes a cluster for unit tests. Operations run as on a real one, and workloads are ready at once.
func InMemory(options MemoryOptions) (*MemoryCluster, error) {
	handle, err := untilDone(context.Background(), options, openInMemory)
	if err != nil {
		return nil, err
	}
	return &MemoryCluster{&Cluster{handle}}, nil
}

func control[T any](m *MemoryCluster, method string, request any) (T, error) {
	return perform[T](context.Background(), m.Cluster, operation{method: method, request: request})
}

// Put creates or replaces an object, which is a map or anything else that encoding/json writes as one, and returns it
// as it is stored. The fields that this changes pass to the manager "test". A namespace that is missing is created.
func (m *MemoryCluster) Put(object any) (Content, error) { return control[Content](m, "put", object) }

// Objects returns the objects that match, in order of group, kind, namespace and name.
func (m *MemoryCluster) Objects(query ObjectQuery) ([]Content, error) {
	return control[[]Content](m, "objects", query)
}

// Object returns the object of this kind and name in the cluster's namespace, or an error that matches [ErrNotFound].
func (m *MemoryCluster) Object(kind, name string) (Content, error) {
	found, err := m.Objects(ObjectQuery{Kind: kind, Name: name})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, newError(ErrNotFound, fmt.Sprintf("there is no %s %q", kind, name))
	}
	return found[0], nil
}

// Remove deletes the objects that match, and says how many there were. The query must name a kind.
func (m *MemoryCluster) Remove(query ObjectQuery) (int, error) {
	return control[int](m, "remove", query)
}

// Fail makes requests, hooks or waits fail from now on.
func (m *MemoryCluster) Fail(fault Fault) error {
	_, err := control[any](m, "fail", fault)
	return err
}

// Mend ends every fault. What they held back becomes ready, but a Job that has failed stays so.
func (m *MemoryCluster) Mend() error {
	_, err := control[any](m, "mend", struct{}{})
	return err
}
