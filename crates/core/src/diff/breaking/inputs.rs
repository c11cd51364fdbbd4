//! Changes to an input schema. Each narrowing is shown with a call that a real validator has checked.

use super::Findings;
use super::narrowing::Narrowing;
use super::patterns::Patterns;
use super::shape::Document;
use super::suspicion::{Strength, Suspicion, pointer_to};
use super::validation::Validator;
use super::work::Work;
use crate::diff::Breaking;
use crate::json::schema::UNIONS;
use crate::json::{Json, schema};

/// How many different sets of values are tried for the parameters around a narrowed one.
const CHOICES: usize = 3;

/// What the validator makes of a suspicion's candidates.
#[derive(PartialEq)]
enum Proof {
    Example(Json, Blame),
    /// The new schema accepts all those that the old one does.
    Refuted,
    /// The old schema accepts none of them, or they could not be checked.
    Missing,
}

/// For which reason the validator refuses an example.
#[derive(PartialEq)]
enum Blame {
    /// It objects at the suspicion's own parameter.
    Own,
    /// The suspicion names one keyword, and this other one refuses the value.
    Keyword(String),
    Unclear,
}

struct Inputs<'a> {
    old: &'a Json,
    new: &'a Json,
    patterns: Patterns<'a>,
    work: &'a Work,
}

pub fn compare(tool: &str, old: &Json, new: &Json, work: &Work, findings: &mut Findings) {
    let [old, new] = &schema::in_one_dialect([old, new]);
    if schema::differ_only_in_notes(old, new) {
        return;
    }
    let inputs = Inputs {
        old,
        new,
        patterns: Patterns::new(work),
        work,
    };
    work.start(old, new);
    let suspicions = inputs.suspicions(0);
    let is_whole = !work.is_exhausted();
    work.start(old, new);
    let proofs = inputs.proofs(&suspicions);
    let is_left_open = |(suspicion, proof): (&Suspicion, &Proof)| {
        *proof == Proof::Missing
            && !matches!(suspicion.strength, Strength::Removal | Strength::Certain)
    };
    let was_stopped =
        !is_whole || (work.is_exhausted() && suspicions.iter().zip(&proofs).any(is_left_open));
    let has_a_clear_cause = suspicions.iter().zip(&proofs).any(|(suspicion, proof)| {
        suspicion.strength != Strength::Faint && matches!(proof, Proof::Example(..))
    });
    let known = findings.breaking.len();
    let mut has_an_example = has_a_clear_cause;
    for (suspicion, proof) in suspicions.iter().zip(proofs) {
        let mut change = Breaking::new(
            tool,
            &pointer_to("/inputSchema", &suspicion.steps),
            &suspicion.message(),
        );
        change.claim = Some(suspicion.claim.clone());
        match (proof, suspicion.strength) {
            // Another break already has an example, and may be why this one is refused too.
            (Proof::Example(_, blame), Strength::Faint)
                if has_an_example && blame != Blame::Own => {}
            (Proof::Example(example, blame), _) => {
                has_an_example = true;
                if let Blame::Keyword(keyword) = blame {
                    findings.may_break.push(change.clone());
                    let claim = Suspicion::claim_about(&keyword);
                    change.claim = Some(claim.clone());
                    change.message = Suspicion {
                        claim,
                        ..suspicion.clone()
                    }
                    .message();
                }
                change.example = Some(example);
                findings.breaking.push(change);
            }
            // A comparison that was stopped has seen only a part of each schema.
            _ if !is_whole => {}
            (_, Strength::Removal) | (Proof::Missing, Strength::Certain) => {
                findings.breaking.push(change)
            }
            (_, Strength::Opaque) | (Proof::Missing, Strength::Likely) => {
                findings.may_break.push(change)
            }
            (Proof::Refuted, _) | (Proof::Missing, Strength::Faint) => {}
        }
    }
    if was_stopped && findings.breaking.len() == known {
        let message = "the input schema changed, and is too complex to compare in full";
        findings
            .unfinished
            .push(Breaking::new(tool, "/inputSchema", message));
    }
}

impl Inputs<'_> {
    fn suspicions(&self, choice: usize) -> Vec<Suspicion> {
        let Self { old, new, .. } = *self;
        // Arguments are always an object, whether or not a schema says so.
        let object = Json::object([("type", "object".into())]);
        let before = Document::new(old, &self.patterns);
        let after = Document::new(new, &self.patterns);
        Narrowing::new(&before, &after, [old, new], choice).compare(&[old, &object], &[new])
    }

    fn proofs(&self, suspicions: &[Suspicion]) -> Vec<Proof> {
        let mut proofs: Vec<_> = suspicions.iter().map(|_| Proof::Missing).collect();
        if suspicions.is_empty() {
            return proofs;
        }
        let [Some(old), Some(new)] =
            [self.old, self.new].map(|schema| Validator::new(schema, &self.patterns))
        else {
            return proofs;
        };
        for (proof, suspicion) in proofs.iter_mut().zip(suspicions) {
            *proof = prove(suspicion, &old, &new);
        }
        for choice in 1..CHOICES {
            if !proofs.contains(&Proof::Missing) || self.work.is_exhausted() {
                break;
            }
            for again in self.suspicions(choice) {
                let same = suspicions
                    .iter()
                    .position(|first| first.steps == again.steps && first.claim == again.claim);
                if let Some(index) = same
                    && proofs[index] == Proof::Missing
                {
                    proofs[index] = prove(&again, &old, &new);
                }
            }
        }
        proofs
    }
}

fn prove(suspicion: &Suspicion, old: &Validator, new: &Validator) -> Proof {
    let mut proof = Proof::Missing;
    let mut candidates: Vec<_> = suspicion.candidates.iter().collect();
    candidates.sort_by_cached_key(|candidate| candidate.value_count());
    for candidate in candidates {
        let is_kept = match old.accepts(candidate) {
            Some(false) => continue,
            Some(true) => new.accepts(candidate),
            None => None,
        };
        match is_kept {
            Some(false) => {
                return Proof::Example(candidate.clone(), blame(suspicion, candidate, new));
            }
            Some(true) => proof = Proof::Refuted,
            // This candidate could not be checked, so the suspicion is not refuted.
            None => return Proof::Missing,
        }
    }
    proof
}

fn blame(suspicion: &Suspicion, example: &Json, new: &Validator) -> Blame {
    if !matches!(suspicion.strength, Strength::Faint | Strength::Opaque) {
        return Blame::Own;
    }
    let mut objections = new.objections(example);
    let is_claimed = |keyword: &String| suspicion.claim == Suspicion::claim_about(keyword);
    let is_confirmed = objections
        .iter()
        .flat_map(|objection| &objection.keywords)
        .any(is_claimed);
    objections.retain(|objection| suspicion.is_at(&objection.place));
    match objections
        .first()
        .and_then(|objection| objection.keywords.last())
    {
        Some(keyword) if UNIONS.contains(&keyword.as_str()) => {
            let names_a_keyword = suspicion
                .claim
                .starts_with(Suspicion::claim_about("").trim_end_matches('`'));
            if names_a_keyword && !is_confirmed {
                Blame::Keyword(keyword.clone())
            } else {
                Blame::Unclear
            }
        }
        Some(_) if !suspicion.steps.is_empty() => Blame::Own,
        _ => Blame::Unclear,
    }
}
