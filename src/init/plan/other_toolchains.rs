//! Projects whose server `init` does not look for, and the command with which a user sets one up.

use mcp_cost_core::text::phrases::quoted;

use super::tree::Tree;

/// What to tell the user, if the repository has such a project.
pub fn advice(tree: &Tree) -> Option<String> {
    let root = tree.root();
    let has = |file: &str| tree.has(root, file);
    let (kind, build, start) = if has("build.gradle") || has("build.gradle.kts") || has("gradlew") {
        let gradle = if has("gradlew") {
            "./gradlew"
        } else {
            "gradle"
        };
        (
            "Gradle",
            format!("{gradle} assemble"),
            "java -jar build/libs/SERVER.jar".to_owned(),
        )
    } else if has("pom.xml") {
        let maven = if has("mvnw") { "./mvnw" } else { "mvn" };
        (
            "Maven",
            format!("{maven} package -DskipTests"),
            "java -jar target/SERVER.jar".to_owned(),
        )
    } else {
        let project = shell_words::quote(dotnet_project(tree)?);
        (
            ".NET",
            format!("dotnet build {project}"),
            format!("dotnet run --no-build --project {project}"),
        )
    };
    let folder = match root {
        "." => String::new(),
        _ => format!("--working-directory {} ", shell_words::quote(root)),
    };
    let command = format!(
        "mcp-cost init {folder}--build {} -- {start}",
        shell_words::quote(&build)
    );
    Some(format!(
        "This is a {kind} project, and `init` finds servers by itself only in Node, Python, Go and Rust projects. Say how to build and start yours, as in {}.",
        quoted(&command)
    ))
}

/// The likeliest one is a program that uses an MCP library.
fn dotnet_project(tree: &Tree) -> Option<&str> {
    let projects = tree
        .within(tree.root())
        .filter(|file| file.ends_with(".csproj") || file.ends_with(".fsproj"));
    projects.min_by_key(|file| {
        let text = tree.text(tree.root(), file);
        let is_a_program = text.contains(">Exe<") || text.contains("Sdk.Web");
        (!is_a_program, !text.contains("ModelContextProtocol"))
    })
}
