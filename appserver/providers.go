package appserver

import (
	"context"
	"maps"
	"slices"
)

// builtInProviders need no entry in the configuration.
var builtInProviders = []string{"openai", "ollama", "lmstudio", "amazon-bedrock"}

// Providers returns the model providers that a thread can be loaded with.
func (c *Conn) Providers(ctx context.Context) ([]string, error) {
	var result struct {
		Config struct {
			Default string              `json:"model_provider"`
			Named   map[string]struct{} `json:"model_providers"`
		} `json:"config"`
	}
	err := c.Call(ctx, "config/read", nil, &result)
	return slices.AppendSeq(append([]string{result.Config.Default}, builtInProviders...), maps.Keys(result.Config.Named)), err
}
