//! `wardian status`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use wardian_language_host::LiveRun;
use wardian_languages::find_project;
use wardian_project::ProjectError;

/// Ask the runs in progress what they are waiting for
#[derive(clap::Args)]
pub struct Status {
    /// The project's folder, or any folder inside it. Outside any project, all your runs are asked
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A summary of each run
    Text,
    /// A list of runs, each with its whole graph
    Json,
    /// A Graphviz graph for each run
    Dot,
    /// A Mermaid flowchart for each run
    Mermaid,
}

impl Status {
    pub fn run(self) -> Result<()> {
        let scope = match find_project(&self.directory) {
            Ok(project) => Some(project.root_directory().to_owned()),
            Err(ProjectError::NotFound { .. }) => None,
            // A run goes on even if its Pulumi.yaml was broken by an edit after it started.
            Err(_) if self.directory.is_dir() => Some(self.directory),
            Err(error) => return Err(error.into()),
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
        let runs = runtime.block_on(wardian_language_host::status(scope.as_deref()));

        let mut text = render(&runs, self.format);
        if runs.is_empty() {
            let place = scope.map(|scope| format!(" in {}", scope.display())).unwrap_or_default();
            let notice = format!("No run is in progress{place}.\n");
            if self.format == Format::Text {
                text = notice;
            } else {
                // The other formats are read by programs.
                _ = io::stderr().write_all(notice.as_bytes());
            }
        }
        io::stdout().write_all(text.as_bytes()).context("cannot print the status")
    }
}

fn render(runs: &[LiveRun], format: Format) -> String {
    let each = |render: fn(&LiveRun) -> String| runs.iter().map(render).collect::<Vec<_>>().join("\n");
    match format {
        Format::Text => each(|run| format!("{}\n{}", title(run), run.graph.summary())),
        Format::Dot => each(|run| format!("{}// {}\n", run.graph.to_dot(), title(run))),
        Format::Mermaid => each(|run| format!("{}%% {}\n", run.graph.to_mermaid(), title(run))),
        Format::Json => {
            let runs = runs.iter().map(|LiveRun { project, stack, directory, graph }| {
                json!({ "version": 1, "project": project, "stack": stack, "directory": directory.to_string_lossy(), "graph": graph })
            });
            format!("{:#}\n", serde_json::Value::from_iter(runs))
        }
    }
}

/// One line, so that it also fits in a diagram's comment.
fn title(run: &LiveRun) -> String {
    let title = format!("Stack `{}` of `{}`, in {}", run.stack, run.project, run.directory.display());
    wardian_report::printable(&title).replace('\n', " ")
}
