//! The CSV files that mcp-context-cost keeps beside its measurements. They hold what its
//! measurements do not: each server's category, and its earlier totals.

use std::collections::{BTreeMap, HashMap};

pub const LEADERBOARD: &str = "leaderboard.csv";
pub const HISTORY: &str = "history.csv";

/// A server's total on one day.
#[derive(Debug, PartialEq)]
pub struct DailyTotal {
    pub tokens: i64,
    /// Where the server ran, such as `docker` or `host`, if that is on record.
    pub isolation: Option<String>,
}

/// By day, written as `2026-08-16`.
pub type DailyTotals = BTreeMap<String, DailyTotal>;

#[derive(Debug, Default, PartialEq)]
pub struct HistoryTable {
    pub by_server: HashMap<String, DailyTotals>,
    /// Numbered as in a spreadsheet, where the header is row 1.
    pub unreadable_rows: Vec<usize>,
}

/// Completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("is not valid CSV: {0}")]
    NotCsv(#[from] csv::Error),
    #[error("has no column `{0}`. Name it in the first row")]
    NoColumn(&'static str),
}

/// Each server's category.
pub fn categories(text: &str) -> Result<HashMap<String, String>, TableError> {
    let rows = rows(text, ["name", "category"], &[])?;
    Ok(rows
        .into_iter()
        .filter(|[_, category]| !category.is_empty())
        .map(|[name, category]| (name, category))
        .collect())
}

pub fn history(text: &str) -> Result<HistoryTable, TableError> {
    let columns = ["date", "server", "tokens", "isolation"];
    let rows = rows(text, columns, &["isolation"])?;
    let mut table = HistoryTable::default();
    for ([day, server, tokens, isolation], number) in rows.into_iter().zip(2..) {
        // Skip a day without a count, so that it is not charted as zero.
        if tokens.is_empty() {
            continue;
        }
        let is_day = humantime::parse_rfc3339(&format!("{day}T00:00:00Z")).is_ok();
        match tokens.parse::<u32>() {
            Ok(tokens) if is_day && !server.is_empty() => {
                let total = DailyTotal {
                    tokens: tokens.into(),
                    isolation: (!isolation.is_empty()).then_some(isolation),
                };
                let totals = table.by_server.entry(server).or_default();
                totals.insert(day, total);
            }
            _ => table.unreadable_rows.push(number),
        }
    }
    Ok(table)
}

/// The cells of the named columns, in whatever order the file has them.
fn rows<const N: usize>(
    text: &str,
    columns: [&'static str; N],
    optional: &[&str],
) -> Result<Vec<[String; N]>, TableError> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter(text))
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let header = reader.headers()?;
    let places = columns.map(|column| {
        header
            .iter()
            .position(|name| name.eq_ignore_ascii_case(column))
    });
    for (column, place) in columns.iter().zip(places) {
        if place.is_none() && !optional.contains(column) {
            return Err(TableError::NoColumn(column));
        }
    }
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record?;
        let cell = |place: Option<usize>| record.get(place?);
        rows.push(places.map(|place| cell(place).unwrap_or_default().to_owned()));
    }
    Ok(rows)
}

/// In many countries a spreadsheet saves CSV with semicolons.
fn delimiter(text: &str) -> u8 {
    text.bytes()
        .find(|byte| b",;\t".contains(byte))
        .unwrap_or(b',')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_history_reads_the_same_however_it_was_saved() {
        let plain = history("date,server,tokens\n2026-08-16,kiln,40\n").unwrap();
        assert_eq!(plain.by_server["kiln"]["2026-08-16"].tokens, 40);
        for text in [
            "\u{feff}date,server,tokens\r\n2026-08-16,kiln,40\r\n,,\r\n",
            "Tokens;Server;Date\r40;kiln;2026-08-16",
            "\"date\"\t\"server\"\t\"tokens\"\n\n2026-08-16\t kiln \t40\n",
            "date,server,tokens,isolation\n2026-08-16,kiln,39\n2026-08-16,kiln,40\n2026-08-17,kiln,\n",
        ] {
            assert_eq!(history(text).unwrap(), plain, "{text}");
        }
    }

    #[test]
    fn a_row_that_could_be_misread_is_named_instead() {
        let table =
            history("date,server,tokens\n8/9/2026,a,1\n2026-08-16,a,2.378\n2026-08-16,a,-1\n")
                .unwrap();
        assert!(table.by_server.is_empty());
        assert_eq!(table.unreadable_rows, [2, 3, 4]);
    }
}
