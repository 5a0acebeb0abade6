//! Building a project on this machine, and uploading it.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use wardian_client::{Client, Component, StackName};
use wardian_languages::{find_project, language_of};
use wardian_project::{Project, ProjectFile};
use wardian_project_archive::{Digest, Packed, ProgramSource, pack};

use super::output::{self, size};

/// How many of the paths that stay behind are named.
const MAX_NAMED: usize = 8;

pub struct LocalProject {
    project: Project,
    file: ProjectFile,
}

impl LocalProject {
    /// The project at or above a folder.
    pub fn find(folder: &Path) -> Result<Self> {
        let project = find_project(folder)?;
        let root = project.root_directory();
        let file = ProjectFile::of_program(root)?.with_context(|| format!("{} has no Pulumi.yaml", root.display()))?;
        Ok(Self { project, file })
    }

    pub fn require_own(&self, stack: &StackName) -> Result<()> {
        let name = self.file.name();
        ensure!(
            name == stack.project,
            "{} is of the project `{name}`, so its stack is `{name}/{}`, not `{stack}`",
            self.file.path().display(),
            stack.name
        );
        Ok(())
    }

    /// The stack's `Pulumi.STACK.yaml`, if it has one.
    pub fn stack_file(&self, stack: &StackName) -> Option<PathBuf> {
        Some(self.file.stack_file(&stack.name)).filter(|path| path.exists())
    }

    /// The commit that the project's folder is at, and that commit's subject. `None` outside a repository.
    pub fn commit(&self) -> Option<(String, String)> {
        let git = |arguments: &[&str]| {
            let output =
                Command::new("git").args(arguments).current_dir(self.project.root_directory()).output().ok()?;
            if output.status.success() { Some(String::from_utf8_lossy(&output.stdout).into_owned()) } else { None }
        };
        let last = git(&["log", "-1", "--no-show-signature", "--format=%H %<(200,trunc)%s"])?;
        let (hash, subject) = last.split_once(' ')?;
        let is_clean = git(&["--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "."])?.is_empty();
        Some((if is_clean { hash.into() } else { format!("{hash}-dirty") }, subject.trim().into()))
    }

    /// The files in `private` stay behind.
    pub async fn upload(&self, client: &Client, private: &[PathBuf]) -> Result<Component> {
        let packed = Arc::new(self.pack(private).await?);
        let source = Arc::clone(&packed);
        let content = move |digest: &str| {
            let digest = Digest::try_from(digest.to_owned()).map_err(io::Error::other)?;
            let bytes = source.content(&digest).map_err(io::Error::other)?;
            bytes.ok_or_else(|| io::Error::other("the service asks for a file that the project does not have"))
        };
        let upload = client.upload_project(packed.manifest.clone(), content).await;
        let upload = upload.with_context(|| format!("cannot upload the project `{}`", self.file.name()))?;
        if upload.sent_bytes > 0 {
            let left_behind = describe_left_behind(&packed.left_behind);
            output::note(&format!("Uploaded {}.{left_behind}", size(upload.sent_bytes)));
        }
        Ok(upload.component)
    }

    async fn pack(&self, private: &[PathBuf]) -> Result<Packed> {
        let Self { project, file } = self;
        let language = language_of(project)?;
        let built;
        let source = match language.interpreter() {
            Some(interpreter) => ProgramSource::Interpreted(language.name(), interpreter.shipment(project)?),
            None => {
                built = language.build(project, &mut crate::build::show).await?;
                ProgramSource::Built(&built)
            }
        };
        Ok(pack(project, file, source, language.plugins(project)?, private)?)
    }
}

fn describe_left_behind(paths: &[PathBuf]) -> String {
    let mut names = Vec::from_iter(paths.iter().take(MAX_NAMED).map(|path| path.display().to_string()));
    if paths.len() > MAX_NAMED {
        names.push(format!("and {} more", paths.len() - MAX_NAMED));
    }
    if names.is_empty() {
        String::new()
    } else {
        format!(" Left behind: {}.", wardian_report::one_line(&names.join(", ")))
    }
}
