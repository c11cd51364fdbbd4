//! Laying the settings of one place over those of another.

use merge::Merge;

use super::raw_value::Given;
use super::values::web_url;
use super::{Settings, environment};

impl Settings {
    /// These settings with `upper` laid over them. Maps are merged key by key.
    pub fn overridden_by(&self, upper: &Self) -> Self {
        let mut lower = self.clone();
        let mut merged = upper.clone();
        // A saved list or an address that is given in place of a command needs none of its building.
        if lower.command.is_some() && upper.names_a_server() && upper.command.is_none() {
            lower.install = Given(None);
            lower.build = Given(None);
        }
        if upper.leads_away_from(self) {
            lower.drop_headers_and_probes();
        }
        // These name one thing in different ways, so one of them hides the others.
        if upper.names_a_server() {
            lower.command = Given(None);
            lower.url = Given(None);
            lower.from = Given(None);
        }
        if upper.names_a_baseline() {
            lower.baseline = Given(None);
            lower.baseline_command = Given(None);
            lower.against = Given(None);
        }
        merged.env.lay_over(&lower.env);
        merged.headers.lay_over(&lower.headers);
        merged.tool_budgets.lay_over(&lower.tool_budgets);
        merged.merge(lower);
        merged
    }

    /// Whether these settings reach a server at another origin than `other` does. A server on stdio
    /// has no origin, so one command is as good as another.
    pub(super) fn leads_away_from(&self, other: &Self) -> bool {
        let origin = |settings: &Self| Some(web_url(&settings.url.text()?).ok()?.origin());
        self.names_a_server() && other.names_a_server() && origin(self) != origin(other)
    }

    /// A header may hold a token, and a probe calls a tool. Both are meant for one server.
    pub(super) fn drop_headers_and_probes(&mut self) {
        self.headers = Given(None);
        self.probes = None;
    }

    /// In the config, `${NAME}` in `env` and `headers` is that variable, so that the file holds no
    /// secret.
    pub(super) fn expand_variables(&mut self) {
        let env = self.env.0.iter_mut().flat_map(|env| &mut env.0);
        let headers = self.headers.0.iter_mut().flat_map(|headers| &mut headers.0);
        for (_, value) in env.chain(headers) {
            *value = environment::expand(value, environment::lookup);
        }
    }

    pub fn names_a_server(&self) -> bool {
        self.command.is_some() || self.url.is_some() || self.from.is_some()
    }

    fn names_a_baseline(&self) -> bool {
        self.baseline.is_some() || self.baseline_command.is_some() || self.against.is_some()
    }

    /// The value of each setting by its name. It is null for one that is not given, or is `off`.
    pub fn by_name(&self) -> serde_json::Value {
        serde_json::json!(self)
    }
}
