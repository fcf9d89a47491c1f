//go:build cgo

package charthouse

import "fmt"

func (o ObjectRef) String() string {
	if o.Namespace == "" {
		return o.Kind + " " + o.Name
	}
	return o.Kind + " " + o.Namespace + "/" + o.Name
}

// String shows no credentials.
func (o ClusterOptions) String() string {
	return fmt.Sprintf("ClusterOptions(context %q, namespace %q)", o.Context, o.Namespace)
}

// String shows no content, which may hold credentials.
func (Kubeconfig) String() string { return "Kubeconfig(..)" }

// String shows no token.
func (RefreshedTokens) String() string { return "RefreshedTokens(..)" }

// String shows no URL, which may hold a password.
func (o SourceOptions) String() string {
	return fmt.Sprintf("SourceOptions(in memory %t, offline %t)", o.InMemory, o.Offline)
}

// String shows no secret.
func (a Access) String() string { return fmt.Sprintf("Access(username %q)", a.Username) }

// String shows no key.
func (Keyring) String() string { return "Keyring(..)" }

// String shows no passphrase.
func (s Signing) String() string { return fmt.Sprintf("Signing(key %q)", s.Key) }

// String shows no objects, which may be Secrets.
func (o MemoryOptions) String() string {
	return fmt.Sprintf("MemoryOptions(namespace %q, %d objects)", o.Namespace, len(o.Objects))
}
