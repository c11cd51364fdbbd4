//! The shape of the help. `-h` fits a screen, and `--help` has every setting.

use clap::Command;
use clap::builder::Styles;

use crate::settings::catalog;

/// What a command's help has, besides its own flags.
struct Guide {
    command: &'static str,
    /// The settings that `-h` shows.
    common: &'static [&'static str],
    examples: &'static [&'static str],
}

const EVERY_DAY: [Guide; 5] = [
    Guide {
        command: "init",
        common: &["name", "url", "env", "working-directory", "build"],
        examples: &[
            "mcp-cost init",
            "mcp-cost init --env SHOP_KEY=dummy -- node dist/index.js",
        ],
    },
    Guide {
        command: "check",
        common: &[
            "url",
            "from",
            "max-tokens",
            "max-tool-tokens",
            "tasks",
            "baseline",
            "against",
            "accept",
        ],
        examples: &[
            "mcp-cost check --against main",
            "mcp-cost check --max-tokens 6k -- node dist/index.js",
        ],
    },
    Guide {
        command: "profile",
        common: &["url", "from", "tasks"],
        examples: &["mcp-cost profile", "mcp-cost profile --tool get_forecast"],
    },
    Guide {
        command: "explain",
        common: &[],
        examples: &["mcp-cost explain generated-title"],
    },
    Guide {
        command: "tighten",
        common: &["name", "config"],
        examples: &["mcp-cost tighten --dry-run"],
    },
];

const A_CLOSER_LOOK: [Guide; 7] = [
    Guide {
        command: "view",
        common: &["url", "from"],
        examples: &["mcp-cost view --client codex --search 'rain tomorrow'"],
    },
    Guide {
        command: "trial",
        common: &["tasks", "against"],
        examples: &["mcp-cost trial --client claude-code --against main"],
    },
    Guide {
        command: "record",
        common: &[],
        examples: &["mcp-cost record --out calls.jsonl -- node dist/index.js"],
    },
    Guide {
        command: "history",
        common: &["name"],
        examples: &["mcp-cost history --tags 'v*'"],
    },
    Guide {
        command: "diff",
        common: &["basis", "tasks"],
        examples: &["mcp-cost diff old.json new.json"],
    },
    Guide {
        command: "measure",
        common: &["name", "url", "from", "env", "timeout"],
        examples: &["mcp-cost measure -- node dist/index.js"],
    },
    Guide {
        command: "verify",
        common: &[],
        examples: &["mcp-cost verify results/weather/measurement.json"],
    },
];

const MANY_SERVERS: [Guide; 3] = [
    Guide {
        command: "stack",
        common: &["max-tokens", "baseline", "output"],
        examples: &["mcp-cost stack .mcp.json", "mcp-cost stack --discover"],
    },
    Guide {
        command: "sweep",
        common: &["docker", "timeout"],
        examples: &["mcp-cost sweep servers.yaml --out board"],
    },
    Guide {
        command: "site",
        common: &["context"],
        examples: &["mcp-cost site board"],
    },
];

const FOR_OTHER_PROGRAMS: [Guide; 3] = [
    Guide {
        command: "completions",
        common: &[],
        examples: &["mcp-cost completions bash > mcp-cost.bash"],
    },
    Guide {
        command: "schema",
        common: &[],
        examples: &["mcp-cost schema > config.schema.json"],
    },
    Guide {
        command: "action",
        common: &["config"],
        examples: &[],
    },
];

const GROUPS: [(&str, &[Guide]); 4] = [
    ("Every day", &EVERY_DAY),
    ("A closer look", &A_CLOSER_LOOK),
    ("Many servers", &MANY_SERVERS),
    ("For other programs", &FOR_OTHER_PROGRAMS),
];

pub fn arrange(mut program: Command) -> Command {
    let styles = program.get_styles().clone();
    for guide in GROUPS.iter().flat_map(|(_, guides)| *guides) {
        program = program.mut_subcommand(guide.command, |command| guide.apply(command, &styles));
    }
    // The parser can list commands under one heading only.
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}{}\n{{options}}{{after-help}}",
        grouped_commands(&program, &styles),
        heading("Options", &styles)
    );
    program.help_template(template)
}

fn grouped_commands(program: &Command, styles: &Styles) -> String {
    let literal = styles.get_literal();
    let mut text = String::new();
    for (name, guides) in GROUPS {
        text += &format!("{}\n", heading(name, styles));
        for Guide { command, .. } in guides {
            let about = program
                .find_subcommand(command)
                .and_then(Command::get_about)
                .expect("each command says what it does");
            text += &format!("  {literal}{command:11}{literal:#}  {about}\n");
        }
        text += "\n";
    }
    text
}

fn heading(name: &str, styles: &Styles) -> String {
    let style = styles.get_header();
    format!("{style}{name}:{style:#}")
}

impl Guide {
    fn apply(&self, command: Command, styles: &Styles) -> Command {
        let command = command.mut_args(|flag| {
            let name = flag.get_id().as_str();
            let is_rare = catalog::find(name).is_some_and(|setting| {
                setting.is_a_flag_of(self.command) && !self.common.contains(&name)
            });
            flag.hide_short_help(is_rare)
        });
        let title = match self.examples {
            [] => return command,
            [_] => "Example",
            _ => "Examples",
        };
        let examples = self.examples.join("\n  ");
        command.after_help(format!("{}\n  {examples}", heading(title, styles)))
    }
}
