//! Where the repository is on the web, going by its remote.

use std::process::{Command, Stdio};

use url::Url;

pub struct Remote {
    /// Such as `https://github.com`.
    pub host: String,
    /// `owner/name`.
    pub repository: String,
}

impl Remote {
    pub fn read_origin() -> Option<Self> {
        Self::parse(&mcp_cost_io::git::origin_url()?, host_in_ssh_config)
    }

    pub fn name(&self) -> &str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    fn parse(text: &str, real_host: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let in_scp_form = || Url::parse(&format!("ssh://{}", text.replacen(':', "/", 1))).ok();
        let url = Url::parse(text)
            .ok()
            .filter(Url::has_host)
            .or_else(in_scp_form)?;
        let host = if url.scheme().starts_with("http") {
            url.origin().ascii_serialization()
        } else {
            let alias = url.host_str()?;
            let host = real_host(alias).unwrap_or_else(|| alias.to_owned());
            // People name aliases `work` or `github.com-work`, and GitHub also serves SSH at `ssh.github.com`.
            let is_github = !host.contains('.')
                || host.starts_with("github.com")
                || host.ends_with(".github.com");
            format!("https://{}", if is_github { "github.com" } else { &host })
        };
        let repository = url.path().trim_matches('/').trim_end_matches(".git");
        (repository.split('/').count() == 2).then(|| Self {
            host,
            repository: repository.to_owned(),
        })
    }
}

/// `ssh -G` only prints the settings for a host, and does not connect.
fn host_in_ssh_config(alias: &str) -> Option<String> {
    let output = Command::new("ssh")
        .args(["-G", "--", alias])
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let settings = String::from_utf8_lossy(&output.stdout);
    settings
        .lines()
        .find_map(|line| line.strip_prefix("hostname "))
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remotes_in_each_spelling() {
        let web = |text| {
            let remote = Remote::parse(text, |alias| {
                (alias == "office").then(|| "git.example.com".to_owned())
            })?;
            Some(format!("{}/{}", remote.host, remote.repository))
        };
        for text in [
            "git@github.com:acme/weather.git",
            "https://me:token@github.com/acme/weather/",
            "ssh://git@ssh.github.com:443/acme/weather.git",
            "git@github.com-work:acme/weather.git",
            "github-work:acme/weather",
        ] {
            assert_eq!(
                web(text).unwrap(),
                "https://github.com/acme/weather",
                "{text}"
            );
        }
        assert_eq!(
            web("git@office:acme/weather.git").unwrap(),
            "https://git.example.com/acme/weather"
        );
        assert_eq!(web("/srv/git/weather.git"), None);
    }
}
