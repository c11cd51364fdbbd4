//! Showing that a list came from the checkout. One that came from the working tree, or from an
//! installed copy, would hide every change.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::files;
use regex::Regex;

use super::checkout::Checkout;
use crate::run::measured::observe;
use crate::settings::launch::search_path;
use crate::settings::{Launch, Server, ServerSettings};

/// A command that fetches a pinned version of a package, so the commit decides which code runs.
static PINNED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:npx|bunx|uvx|pipx|pnpm dlx|docker|podman) .*\w(?:@|==|:)(?:v?\d+\.|sha256:)")
        .expect("the pattern is valid")
});

#[derive(Debug, thiserror::Error)]
pub enum NotItsOwn {
    #[error(
        "The command lists the same tools without the checkout, so it runs code from elsewhere: the working tree, or an installed or published copy. Make it start the code in its working directory, or give `--install` the command that installs that code, such as `pip install -e .`."
    )]
    RunsWithoutIt,
    #[error(
        "The package {} is a link into the working tree, so the checkout would run today's code. Give `--install` the command that installs the checkout's own packages, such as `npm ci`.",
        quoted(.0)
    )]
    LinkedPackage(String),
    #[error(
        "`from` names a file outside the repository, which is the same at every commit. Give a committed file, or one that `build` writes."
    )]
    FileOutside,
    #[error("The checkout cannot be set aside to see whether the command needs it: {0}.")]
    CannotTell(#[from] std::io::Error),
}

/// `settings` are those with which `list` was taken, in the time `took`.
pub async fn check(
    checkout: &Checkout,
    settings: &ServerSettings,
    list: &Observation,
    took: Duration,
) -> Result<(), NotItsOwn> {
    let launch = &settings.launch;
    if let Some(file) = &launch.from {
        let is_its_own = Path::new(file).starts_with(&checkout.moved.to)
            || checkout.has_written(Path::new(file));
        return if is_its_own {
            Ok(())
        } else {
            Err(NotItsOwn::FileOutside)
        };
    }
    if let Some(name) = package_of_the_working_tree(checkout, launch) {
        return Err(NotItsOwn::LinkedPackage(name));
    }
    if is_plainly_its_own(checkout, launch) {
        return Ok(());
    }
    match list_without(checkout, settings, took).await? {
        Some(without) if without.counted.sorted_hash() == list.counted.sorted_hash() => {
            Err(NotItsOwn::RunsWithoutIt)
        }
        _ => Ok(()),
    }
}

/// Whether the command runs what the checkout holds or has made, wherever that was put.
fn is_plainly_its_own(checkout: &Checkout, launch: &Launch) -> bool {
    let files = launch.files_named();
    let runs_an_image = launch.docker || ["docker", "podman"].contains(&launch.command[0].as_str());
    files
        .first()
        .is_some_and(|program| program.starts_with(&checkout.moved.to))
        || files
            .iter()
            .any(|file| !file.starts_with(&checkout.moved.to) && checkout.has_written(file))
        || (runs_an_image && launch.build.is_some())
        || PINNED.is_match(&launch.command.join(" "))
        || was_copied_by_pip(checkout)
}

/// An installer of Python notes where each package came from.
fn was_copied_by_pip(checkout: &Checkout) -> bool {
    let libraries = checkout
        .moved
        .overlay
        .iter()
        .map(|overlay| overlay.folder.join("lib"))
        // Only Windows has no folder for the version of Python.
        .flat_map(|library| [children(&library), vec![library]].concat());
    let mut packages = libraries.flat_map(|library| children(&library.join("site-packages")));
    packages.any(|package| {
        let origin = files::read_config(&package.join("direct_url.json")).unwrap_or_default();
        origin.contains(&*checkout.moved.to.to_string_lossy()) && !origin.contains("editable")
    })
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

/// A package that Node would find in the working tree, as a workspace links its members.
fn package_of_the_working_tree(checkout: &Checkout, launch: &Launch) -> Option<String> {
    let mut folders: Vec<_> = launch
        .folder()
        .ancestors()
        .map(|folder| folder.join("node_modules"))
        .collect();
    folders.extend(search_path("NODE_PATH", launch));
    let mut found = std::collections::HashSet::new();
    for folder in folders {
        let in_scopes = children(&folder)
            .into_iter()
            .flat_map(|entry| match entry.file_name() {
                Some(name) if name.as_encoded_bytes().starts_with(b"@") => children(&entry),
                _ => vec![entry],
            });
        for package in in_scopes {
            let name = package.strip_prefix(&folder).ok()?.display().to_string();
            let target = dunce::canonicalize(&package).unwrap_or_default();
            let is_todays = target.starts_with(&checkout.moved.from)
                && !target.starts_with(&checkout.moved.to)
                && !target.iter().any(|part| part == "node_modules");
            if found.insert(name.clone()) && is_todays {
                return Some(name);
            }
        }
    }
    None
}

/// Starts the server once more, with the checkout's files set aside. `None` if it then fails.
async fn list_without(
    checkout: &Checkout,
    settings: &ServerSettings,
    took: Duration,
) -> std::io::Result<Option<Observation>> {
    let mut settings = settings.clone();
    settings.launch.launches = 1;
    settings.launch.timeout = settings
        .launch
        .timeout
        .min(took * 2 + Duration::from_secs(5));
    // A path that ends in `/.` cannot be created.
    let start: PathBuf = settings.launch.folder().components().collect();
    let files = &checkout.moved.to;
    let aside = files.with_file_name("aside");
    // Without its manifest, `npx` would fetch a stranger's package of the same name.
    let manifest = std::fs::read(start.join("package.json"));
    std::fs::rename(files, &aside)?;
    std::fs::create_dir_all(files)?;
    if start.starts_with(files) {
        std::fs::create_dir_all(&start)?;
        if let Ok(manifest) = manifest {
            std::fs::write(start.join("package.json"), manifest)?;
        }
    }
    let list = match Server::new(settings) {
        Ok(server) => observe(&server.source).await.ok(),
        Err(_) => None,
    };
    std::fs::remove_dir_all(files)?;
    std::fs::rename(aside, files)?;
    Ok(list)
}
