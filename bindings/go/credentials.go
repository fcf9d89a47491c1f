//go:build cgo

package charthouse

import "encoding/json"

// A Kubeconfig is where the address and the credentials come from. The zero value is the files in KUBECONFIG, else
// ~/.kube/config, else the pod's service account.
type Kubeconfig struct{ source any }

// KubeconfigPath is a file.
func KubeconfigPath(path string) Kubeconfig { return Kubeconfig{map[string]string{"path": path}} }

// KubeconfigText is the text of a file. It can name programs to run and files to read, so it must be trusted.
func KubeconfigText(text string) Kubeconfig { return Kubeconfig{map[string]string{"text": text}} }

// InCluster is the pod's service account.
func InCluster() Kubeconfig { return Kubeconfig{"in_cluster"} }

// MarshalJSON writes the source as the library reads it.
func (k Kubeconfig) MarshalJSON() ([]byte, error) { return json.Marshal(k.source) }

// A Keyring has OpenPGP keys, as "gpg --export" writes them. The zero value is GnuPG's public keyring.
type Keyring struct{ source map[string]string }

// KeyringPath is a file: binary, armoured or a keybox.
func KeyringPath(path string) Keyring { return Keyring{map[string]string{"path": path}} }

// KeyringText is armoured text.
func KeyringText(text string) Keyring { return Keyring{map[string]string{"text": text}} }

// MarshalJSON writes the source as the library reads it.
func (k Keyring) MarshalJSON() ([]byte, error) { return json.Marshal(k.source) }
