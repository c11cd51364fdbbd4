//! Test cases in a table, as a spreadsheet saves them.

use itertools::Itertools;
use mcp_cost_core::tasks::is_a_header;
use mcp_cost_core::text::phrases::quoted;
use serde_json::Value;

/// Which of them a spreadsheet writes depends on its language.
const DELIMITERS: [u8; 3] = *b",;\t";

/// Completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("is not a valid table: {0}")]
    Syntax(#[from] csv::Error),
    #[error(
        "has no row that names a column for the request and one for the tool. Start it with a row such as `question,expected_tool`, and separate the cells with commas, semicolons or tabs"
    )]
    NoHeader,
    #[error("has two columns named {}. Rename one", quoted(.0))]
    SameColumn(String),
    #[error(
        "has more cells in line {0} than it has columns. Put quotes around a text that holds the separator"
    )]
    LongRow(u64),
}

/// One record for each row below the header. A title may stand above that.
pub fn records(text: &str) -> Result<Value, TableError> {
    for delimiter in DELIMITERS {
        let rows: Vec<_> = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes())
            .into_records()
            .try_collect()?;
        if let Some(start) = rows.iter().position(|row| is_a_header(row.iter())) {
            return below_header(&rows[start], &rows[start..]);
        }
    }
    Err(TableError::NoHeader)
}

fn below_header(
    header: &csv::StringRecord,
    rows: &[csv::StringRecord],
) -> Result<Value, TableError> {
    let names = header.iter().filter(|name| !name.is_empty());
    if let Some(name) = names.duplicates().next() {
        return Err(TableError::SameColumn(name.to_owned()));
    }
    let record = |row: &csv::StringRecord| {
        if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            let line = row.position().map_or(1, csv::Position::line);
            return Err(TableError::LongRow(line));
        }
        let cells = (0..header.len()).map(|column| row.get(column).filter(|cell| !cell.is_empty()));
        Ok(header.iter().zip(cells).collect::<Value>())
    };
    rows.iter()
        .filter(|row| *row != header && row.as_slice().contains(char::is_alphanumeric))
        .map(record)
        .collect()
}
