//! What the wording of a broken limit is made from.

/// The violations of one rule, in words.
pub struct Broken {
    pub setting: &'static str,
    /// The tools or the probes, and "it" or "them".
    pub names: String,
    pub pronoun: &'static str,
    pub now: String,
    /// Such as "cut 40 tokens".
    pub cut: String,
    /// Such as "server `a` lists no tools".
    pub empty_servers: String,
    pub names_weak_tools: bool,
}

/// Completes "To pass:".
pub type RemedyWording = fn(&Broken) -> String;

/// Names what is over the limit. It is given the tool or the probe, if there is one.
pub type Title = fn(&str) -> String;
