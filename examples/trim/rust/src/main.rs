//! A server on the Rust SDK. With `TRIM=off` it lists its tools as the SDK writes them.

#[path = "../../trim.rs"]
mod trim;

use rmcp::handler::server::{router::tool::ToolRouter, wrapper::Parameters};
use rmcp::{Json, ServerHandler, ServiceExt, schemars, tool, tool_handler, tool_router};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize, schemars::JsonSchema)]
struct Room {
    building: String,
    floor: Option<i64>,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Request {
    /// What the event is called.
    title: String,
    /// The agenda.
    description: Option<String>,
    guests: Option<Vec<String>>,
    room: Option<Room>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Event {
    /// The title as it was stored.
    title: String,
    /// The agenda, if the event has one.
    description: Option<String>,
    /// How many people were invited.
    invited: usize,
    /// The room that was booked.
    room: Option<Room>,
}

struct Calendar {
    router: ToolRouter<Self>,
}

#[tool_router]
impl Calendar {
    /// Creates a calendar event.
    #[tool]
    fn create_event(&self, Parameters(request): Parameters<Request>) -> Json<Event> {
        Json(Event {
            title: request.title,
            description: request.description,
            invited: request.guests.map_or(0, |guests| guests.len()),
            room: request.room,
        })
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for Calendar {}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut router = Calendar::tool_router();
    if std::env::var("TRIM").as_deref() != Ok("off") {
        trim::trim_tools(&mut router, trim::Cuts::default());
    }
    let running = Calendar { router }.serve(rmcp::transport::stdio()).await?;
    running.waiting().await?;
    Ok(())
}
