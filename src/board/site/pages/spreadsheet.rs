//! The leaderboard as CSV. Others read it by position, so a new column goes at the end.

use mcp_cost_core::clients::Client;
use mcp_cost_core::render::escape;

use super::cause;
use super::leaderboard::{Leaderboard, Row};
use super::sent::Sent;

const COLUMNS: [&str; 14] = [
    "rank",
    "name",
    "tokens",
    "model_tokens",
    "tools",
    "heaviest_tool",
    "grade",
    "status",
    "category",
    "version",
    "measured_on",
    "reason",
    "safe_to_cut",
    "lacks_instructions",
];

pub fn write(board: &Leaderboard) -> Result<String, Box<dyn std::error::Error>> {
    let mut header = Vec::from(COLUMNS.map(str::to_owned));
    for client in Client::counted() {
        let id = client.id().replace('-', "_");
        header.extend([format!("{id}_up_front"), format!("{id}_loaded")]);
    }
    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record(header)?;
    for row in &board.rows {
        sheet.write_record(cells(row))?;
    }
    Ok(String::from_utf8(sheet.into_inner()?)?)
}

fn cells(row: &Row) -> Vec<String> {
    let mut cells = vec![
        cell(row.rank),
        cell(Some(&row.name)),
        cell(row.tokens),
        cell(row.model_tokens),
        cell(row.tools),
        cell(row.heaviest_tool.as_ref()),
        cell(row.grade),
        cell(Some(&row.status)),
        cell(row.category.as_ref()),
        cell(row.version.as_ref()),
        cell(Some(&row.day)),
        cell(row.reason.as_deref().map(cause::explain_failure)),
        cell(row.safe_saving),
        cell(row.tokens.map(|_| row.lacks_instructions)),
    ];
    for client in Client::counted() {
        let sent = row.sent.get(client.id());
        cells.extend(sent.map(Sent::up_front_and_loaded).unwrap_or_default());
    }
    cells
}

fn cell(value: Option<impl ToString>) -> String {
    value
        .map(|value| escape::spreadsheet(&value.to_string()))
        .unwrap_or_default()
}
