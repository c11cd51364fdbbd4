// A server on the Go SDK. With TRIM=off it lists its tools as the SDK writes them.
package main

import (
	"context"
	"log"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type Room struct {
	Building string `json:"building"`
	Floor    *int   `json:"floor,omitempty"`
}

type Request struct {
	Title       string   `json:"title" jsonschema:"What the event is called."`
	Description *string  `json:"description,omitempty" jsonschema:"The agenda."`
	Guests      []string `json:"guests,omitempty"`
	Room        *Room    `json:"room,omitempty"`
}

type Event struct {
	Title       string  `json:"title" jsonschema:"The title as it was stored."`
	Description *string `json:"description" jsonschema:"The agenda, if the event has one."`
	Invited     int     `json:"invited" jsonschema:"How many people were invited."`
}

func createEvent(_ context.Context, _ *mcp.CallToolRequest, request Request) (*mcp.CallToolResult, Event, error) {
	return nil, Event{request.Title, request.Description, len(request.Guests)}, nil
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "calendar", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "create_event", Description: "Creates a calendar event."}, createEvent)
	if os.Getenv("TRIM") != "off" {
		server.AddReceivingMiddleware(TrimTools(Cuts{OutputDescriptions: true}))
	}
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
