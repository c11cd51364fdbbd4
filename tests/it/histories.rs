//! Seeded random histories of pushes, pull requests, re-runs and failures.

use crate::support::project::{Job, Project};

struct Push {
    job: Job,
    /// `None` if the server is broken at this commit.
    tokens: Option<usize>,
    has_run: bool,
}

fn play(seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let project = Project::published("max-tokens: 1250");
    let mut pushes = vec![Push {
        job: project.push("main"),
        tokens: Some(1000),
        has_run: true,
    }];
    // The push that the badge stands for. Each size is used once, so the badge tells which it is.
    let mut shown = 0;
    let mut size = 1000;
    for step in 0..14 {
        let due = match random.u8(..10) {
            0..5 => {
                size = if random.u8(..4) == 0 {
                    size - 160
                } else {
                    size + [20, 40, 140][random.usize(..3)]
                } / 20
                    * 20
                    + step
                    + 1;
                let tokens = (random.u8(..6) > 0).then_some(size);
                match tokens {
                    Some(tokens) => project.resize("main", tokens),
                    None => project.commit("main", &[("tools.json", "broken")]),
                };
                pushes.push(Push {
                    job: project.push("main"),
                    tokens,
                    has_run: false,
                });
                // Some runs are late.
                (random.u8(..4) > 0).then_some(pushes.len() - 1)
            }
            5..8 => Some(random.usize(..pushes.len())),
            _ => None,
        };
        if let Some(index) = due {
            let job = pushes[index]
                .job
                .clone()
                .input("accept", &(random.u8(..3) == 0).to_string())
                .run();
            pushes[index].has_run = true;
            let badge = project.badge().unwrap().replace(',', "");
            let now = pushes
                .iter()
                .position(|push| {
                    push.tokens
                        .is_some_and(|tokens| badge == format!("{tokens} tokens"))
                })
                .unwrap();
            assert!(
                now == shown || (now == index && job.ran.code == Some(0)),
                "seed {seed}: the badge shows a run that did not succeed"
            );
            assert!(now >= shown, "seed {seed}: the badge went back");
            assert!(
                job.ran.code != Some(0) || index + 1 < pushes.len() || now == index,
                "seed {seed}: the newest run succeeded and is not shown"
            );
            shown = now;
        }
        if pushes
            .last()
            .is_some_and(|tip| tip.has_run && tip.tokens.is_some())
        {
            let branch = format!("docs-{step}");
            project.touch(&branch);
            project
                .pull_request(project.open(&branch, "main"))
                .run()
                .exits(0)
                .gives("diff", "0");
        }
    }
}

#[test]
fn the_badge_shows_only_successes_in_order_and_an_idle_pull_request_passes() {
    (1..=3).for_each(play);
}

#[test]
#[ignore = "slow"]
fn the_same_over_more_histories() {
    (4..=12).for_each(play);
}
