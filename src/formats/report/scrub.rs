//! Masking secrets in everything that a report quotes from a server.

use super::ServerReport;
use crate::base::secrets::Secrets;

impl ServerReport {
    /// Word diffs are not here: their texts are masked before they are cut into words.
    pub(super) fn scrubbed(mut self, secrets: &Secrets) -> Self {
        let mut texts: Vec<&mut String> = vec![&mut self.name];
        texts.extend(
            self.tool_changes.iter_mut().flat_map(|row| row.previous_name.iter_mut().chain([&mut row.name])),
        );
        texts.extend(self.causes.iter_mut().flat_map(|row| row.tools.iter_mut().chain([&mut row.path])));
        texts.extend(self.text_edits.iter_mut().flat_map(|row| row.tools.iter_mut().chain([&mut row.path])));
        texts.extend(
            self.breaking.iter_mut().flat_map(|row| [&mut row.tool, &mut row.path, &mut row.message]),
        );
        texts.extend(
            self.suggestions.iter_mut().flat_map(|row| [&mut row.tool, &mut row.path, &mut row.message]),
        );
        texts.extend(
            self.findings
                .iter_mut()
                .flat_map(|row| row.tool.iter_mut().chain([&mut row.path, &mut row.message])),
        );
        let limits = self.violations.iter_mut().chain(&mut self.waived).chain(&mut self.inherited);
        texts.extend(limits.flat_map(|row| &mut row.subject));
        texts.extend(self.baseline.iter_mut().flat_map(|baseline| &mut baseline.source));
        texts.extend(self.damage.iter_mut().chain(&mut self.warnings));
        texts.extend(self.error.iter_mut().flat_map(|error| [&mut error.message, &mut error.stderr]));
        texts.into_iter().for_each(|text| *text = secrets.scrub(text));
        self
    }
}
