package main

import (
	"context"
	"errors"
	"log"
	"net/http"
	"strings"
	"time"

	"charthouse"
	"k8s.io/client-go/rest"
)

// Connect reaches the cluster of a rest.Config, and keeps its token current until ctx ends.
func Connect(ctx context.Context, config *rest.Config, namespace string) (*charthouse.Cluster, error) {
	config = rest.CopyConfig(config)
	if config.Impersonate.UID != "" || len(config.Impersonate.Extra) > 0 {
		return nil, errors.New("only a user and groups can be impersonated")
	}
	if err := rest.LoadTLSFiles(config); err != nil {
		return nil, err
	}
	token, err := tokenOf(config)
	if err != nil {
		return nil, err
	}
	cluster, err := charthouse.Connect(ctx, charthouse.ClusterOptions{
		Kubeconfig: charthouse.KubeconfigText(""), APIServer: config.Host, Namespace: namespace, Token: token,
		CAPEM: string(config.CAData), CertPEM: string(config.CertData), KeyPEM: string(config.KeyData),
		TLSServerName: config.ServerName, InsecureSkipTLSVerify: config.Insecure,
		AsUser: config.Impersonate.UserName, AsGroups: config.Impersonate.Groups,
		QPS: float64(config.QPS), BurstLimit: int32(config.Burst),
	})
	if err == nil && token != "" {
		go renew(ctx, cluster, config)
	}
	return cluster, err
}

func renew(ctx context.Context, cluster *charthouse.Cluster, config *rest.Config) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(30 * time.Second):
		}
		token, err := tokenOf(config)
		if err == nil {
			err = cluster.SetToken(token)
		}
		if err != nil {
			log.Println("cannot renew the token:", err)
		}
	}
}

// tokenOf has client-go sign a request that is never sent, so token files and exec plugins work too.
func tokenOf(config *rest.Config) (string, error) {
	signer, err := rest.HTTPWrappersForConfig(config, echo{})
	if err != nil {
		return "", err
	}
	request, err := http.NewRequest(http.MethodGet, "/", nil)
	if err != nil {
		return "", err
	}
	response, err := signer.RoundTrip(request)
	if err != nil {
		return "", err
	}
	header := response.Header.Get("Authorization")
	if token, isBearer := strings.CutPrefix(header, "Bearer "); isBearer || header == "" {
		return token, nil
	}
	return "", errors.New("only a token or a client certificate can log in")
}

// echo answers a request with its own headers.
type echo struct{}

func (echo) RoundTrip(request *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: request.Header, Body: http.NoBody}, nil
}
