// Trims the schemas that the Go SDK infers from your structs. Save this as trim.go, and add:
//
//	server.AddReceivingMiddleware(TrimTools(Cuts{OutputDescriptions: true}))
//
// Each field of Cuts is a cut that is your call.

package main

import (
	"context"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type Cuts struct{ Nulls, OutputDescriptions bool }

func TrimTools(cuts Cuts) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
				for i, original := range list.Tools {
					// Calls use the originals, so only copies are changed.
					tool := *original
					if schema, ok := tool.InputSchema.(*jsonschema.Schema); ok && cuts.Nulls {
						tool.InputSchema = walk(schema.CloneSchemas(), dropNulls)
					}
					if schema, ok := tool.OutputSchema.(*jsonschema.Schema); ok && cuts.OutputDescriptions {
						tool.OutputSchema = walk(schema.CloneSchemas(), func(s *jsonschema.Schema) { s.Description = "" })
					}
					list.Tools[i] = &tool
				}
			}
			return result, err
		}
	}
}

func walk(schema *jsonschema.Schema, edit func(*jsonschema.Schema)) *jsonschema.Schema {
	if schema != nil {
		edit(schema)
		for _, property := range schema.Properties {
			walk(property, edit)
		}
		walk(schema.Items, edit)
		walk(schema.AdditionalProperties, edit)
	}
	return schema
}

func dropNulls(schema *jsonschema.Schema) {
	for name, property := range schema.Properties {
		optional := !slices.Contains(schema.Required, name) && property.Default == nil
		if optional && len(property.Types) == 2 && property.Types[0] == "null" {
			property.Type, property.Types = property.Types[1], nil
		}
	}
}
