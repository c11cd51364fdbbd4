// The same server for both majors of the SDK. With TRIM=off it lists its tools as the SDK writes them.
import { z } from "zod";
import { trimTools } from "./trim.js";

const description = `
    Creates a calendar event.

    Each guest is sent an invitation.
`;

const inputSchema = z.object({
  title: z.string().describe("What the event is called."),
  description: z.string().optional().describe("The agenda."),
  start: z.iso.datetime({ offset: true }).optional(),
  minutes: z.int().min(5).optional(),
  guests: z.array(z.email()).optional(),
  room: z.object({ building: z.string().regex(/^[A-Z]$/), floor: z.int().optional() }).optional(),
});

const outputSchema = z.object({
  title: z.string().describe("The title as it was stored."),
  description: z.string().nullable().describe("The agenda, if the event has one."),
  invited: z.int().describe("How many people were invited."),
});

function createEvent({ title, description = null, guests = [] }) {
  const event = { title, description, invited: guests.length };
  return { content: [{ type: "text", text: JSON.stringify(event) }], structuredContent: event };
}

export function calendar(McpServer) {
  const server = new McpServer({ name: "calendar", version: "1.0.0" });
  server.registerTool("create_event", { description, inputSchema, outputSchema }, createEvent);
  if (process.env.TRIM !== "off") {
    trimTools(server);
  }
  return server;
}
