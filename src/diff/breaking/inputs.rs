//! Changes to an input schema. Each narrowing is shown with a call that a real validator has checked.

use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;

use super::Findings;
use super::narrowing::Narrowing;
use super::patterns::Patterns;
use super::shape::Document;
use super::suspicion::{Strength, Suspicion, pointer_to};
use crate::base::json::{Json, schema};
use crate::diff::Breaking;

/// How many different sets of values are tried for the parameters around a narrowed one.
const CHOICES: usize = 3;
/// Compiling two schemas is the slow part. Once this many tools have an example, the gate has all
/// the proof that it needs, and the other tools are listed without one.
const MOST_TOOLS_PROVEN: usize = 100;
const MOST_TOOLS_VALIDATED: usize = 1000;

#[derive(Default)]
pub struct Inputs {
    patterns: Patterns,
    tools_proven: usize,
    tools_validated: usize,
}

/// What the validator makes of a suspicion's candidates.
#[derive(PartialEq)]
enum Proof {
    Example(Json),
    /// The new schema accepts all those that the old one does.
    Refuted,
    /// The old schema accepts none of them, or they could not be checked.
    Missing,
}

struct Validators {
    old: Validator,
    new: Validator,
}

impl Inputs {
    pub fn compare(&mut self, tool: &str, old: &Json, new: &Json, findings: &mut Findings) {
        if schema::differ_only_in_notes(old, new) {
            return;
        }
        let (suspicions, is_whole) = self.suspicions(old, new, 0);
        let change = |path, message, example| Breaking {
            tool: tool.to_owned(),
            path,
            message,
            example,
        };
        if !is_whole {
            let message =
                "the input schema changed, and is too complex to compare in full".to_owned();
            findings
                .may_break
                .push(change("/inputSchema".to_owned(), message, None));
        }
        let proofs = self.proofs(old, new, &suspicions);
        let has_a_clear_cause = suspicions.iter().zip(&proofs).any(|(suspicion, proof)| {
            suspicion.strength != Strength::Faint && matches!(proof, Proof::Example(_))
        });
        let mut examples = Vec::new();
        for (suspicion, proof) in suspicions.iter().zip(proofs) {
            let change = |example| {
                change(
                    pointer_to("/inputSchema", &suspicion.steps),
                    suspicion.message(),
                    example,
                )
            };
            match (proof, suspicion.strength) {
                // Its example may be refused for the other reason.
                (Proof::Example(_), Strength::Faint)
                    if has_a_clear_cause || !examples.is_empty() => {}
                (Proof::Example(example), _) => {
                    examples.push(example.clone());
                    findings.breaking.push(change(Some(example)));
                }
                (_, Strength::Removal) | (Proof::Missing, Strength::Certain) => {
                    findings.breaking.push(change(None))
                }
                (_, Strength::Opaque) | (Proof::Missing, Strength::Likely) => {
                    findings.may_break.push(change(None))
                }
                (Proof::Refuted, _) | (Proof::Missing, Strength::Faint) => {}
            }
        }
        self.tools_proven += usize::from(!examples.is_empty());
    }

    /// Also says whether the comparison stayed within its limit.
    fn suspicions(&self, old: &Json, new: &Json, choice: usize) -> (Vec<Suspicion>, bool) {
        // Arguments are always an object, whether or not a schema says so.
        let object = Json::object([("type", "object".into())]);
        let before = Document::new(old, &self.patterns);
        let after = Document::new(new, &self.patterns);
        let suspicions =
            Narrowing::new(&before, &after, [old, new], choice).compare(&[old, &object], &[new]);
        (suspicions, !before.is_exhausted() && !after.is_exhausted())
    }

    fn proofs(&mut self, old: &Json, new: &Json, suspicions: &[Suspicion]) -> Vec<Proof> {
        let mut proofs: Vec<_> = suspicions.iter().map(|_| Proof::Missing).collect();
        if suspicions.is_empty()
            || self.tools_proven >= MOST_TOOLS_PROVEN
            || self.tools_validated >= MOST_TOOLS_VALIDATED
        {
            return proofs;
        }
        self.tools_validated += 1;
        let Some(validators) = Validators::new(old, new) else {
            return proofs;
        };
        for (proof, suspicion) in proofs.iter_mut().zip(suspicions) {
            *proof = validators.prove(suspicion);
        }
        for choice in 1..CHOICES {
            if !proofs.contains(&Proof::Missing) {
                break;
            }
            for again in self.suspicions(old, new, choice).0 {
                let same = suspicions
                    .iter()
                    .position(|first| first.steps == again.steps && first.claim == again.claim);
                if let Some(index) = same
                    && proofs[index] == Proof::Missing
                {
                    proofs[index] = validators.prove(&again);
                }
            }
        }
        proofs
    }
}

impl Validators {
    /// `None` if either schema is not valid.
    fn new(old: &Json, new: &Json) -> Option<Self> {
        let compile = |schema: &Json| {
            let mut schema = if schema.as_object().is_some() {
                schema.clone()
            } else {
                Json::object([])
            };
            let is_draft_7 = schema
                .take("$schema")
                .is_some_and(|dialect| dialect.as_str().is_some_and(schema::is_draft_7));
            let draft = if is_draft_7 {
                jsonschema::Draft::Draft7
            } else {
                jsonschema::Draft::Draft202012
            };
            // Many servers do not check formats, so an example must not rest on one.
            jsonschema::options()
                .with_draft(draft)
                .should_validate_formats(false)
                .offline()
                .build(&schema.to_value())
                .ok()
        };
        Some(Self {
            old: compile(old)?,
            new: compile(new)?,
        })
    }

    fn prove(&self, suspicion: &Suspicion) -> Proof {
        let mut proof = Proof::Missing;
        let mut candidates: Vec<_> = suspicion.candidates.iter().collect();
        candidates.sort_by_key(|candidate| candidate.value_count());
        for candidate in candidates {
            let value = candidate.to_value();
            if !self.old.is_valid(&value) {
                continue;
            }
            match self.new.validate(&value) {
                Ok(()) => proof = Proof::Refuted,
                Err(error)
                    if matches!(
                        error.kind(),
                        ValidationErrorKind::BacktrackLimitExceeded { .. }
                    ) => {}
                Err(_) => return Proof::Example(candidate.clone()),
            }
        }
        proof
    }
}
