# A server on the Ruby SDK. With TRIM=off it lists its tools as the SDK writes them.
require "json"
require "mcp"
require_relative "trim"

class CreateEvent < MCP::Tool
  description "Creates a calendar event."
  input_schema(
    properties: {
      title: { type: "string", description: "What the event is called." },
      description: { type: "string", description: "The agenda." },
      guests: { type: "array", items: { type: "string" } },
    },
    required: ["title"],
  )
  output_schema(
    properties: {
      title: { type: "string", description: "The title as it was stored." },
      description: { type: ["string", "null"], description: "The agenda, if the event has one." },
      invited: { type: "integer", description: "How many people were invited." },
    },
  )

  def self.call(title:, description: nil, guests: [])
    event = { title: title, description: description, invited: guests.size }
    MCP::Tool::Response.new([{ type: "text", text: event.to_json }], structured_content: event)
  end
end

tools = [CreateEvent]
unless ENV["TRIM"] == "off"
  tools.each { |tool| tool.extend(TrimTool) }
end
MCP::Server::Transports::StdioTransport.new(MCP::Server.new(name: "calendar", tools: tools)).open
