//! What exists outside a state: the servers of the provider `test`, which are files.

use std::fs;
use std::path::PathBuf;

use wardian_client::Submission;

use crate::Site;

pub struct Cloud(PathBuf);

impl Cloud {
    pub fn new(site: &Site, name: &str) -> Self {
        let folder = site.scratch().join(name);
        fs::create_dir(&folder).unwrap();
        Self(folder)
    }

    /// Has the program declare this many servers here.
    pub fn with_servers(&self, submission: Submission, count: usize) -> Submission {
        submission.config("cloud", self.0.to_str().unwrap()).config("servers", count.to_string())
    }

    /// The servers' IDs, sorted. An ID is a resource's name, a dot, and random letters.
    pub fn ids(&self) -> Vec<String> {
        let mut ids =
            Vec::from_iter(self.0.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()));
        ids.sort();
        ids
    }

    /// The file of the server with this index.
    pub fn server(&self, index: usize) -> PathBuf {
        self.0.join(self.ids().iter().find(|id| id.starts_with(&format!("server-{index}."))).unwrap())
    }
}
