//! `wardian --help`, with its commands in groups, which clap cannot do.

use clap::Command;

const GROUPS: [(&str, &[&str]); 5] = [
    ("Write and check a program", &["new", "adopt", "build", "check", "replay", "status"]),
    (
        "Run stacks on a service",
        &["preview", "up", "refresh", "destroy", "rollback", "recover", "config", "stack", "operation", "component"],
    ),
    ("Work as a team", &["login", "logout", "whoami", "approve", "reject", "drift", "webhook", "audit"]),
    ("Operate a service", &["serve", "worker", "tenant", "token", "queue", "backup", "restore", "migrate"]),
    ("Set up this machine", &["setup", "doctor", "completions"]),
];

pub fn in_groups(command: Command) -> Command {
    let styles = command.get_styles();
    let header = styles.get_header();
    let literal = styles.get_literal();
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n\n");
    for (heading, names) in GROUPS {
        template += &format!("{header}{heading}:{header:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
            template += &format!("  {literal}{name:<11}{literal:#}  {about}\n");
        }
        template += "\n";
    }
    template +=
        &format!("{header}Options:{header:#}\n{{options}}\n\n`wardian help COMMAND` says more about a command.");
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let command = crate::Command::command();
        let mut visible: Vec<_> =
            command.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name).collect();
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        visible.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(visible, grouped);
        command.debug_assert();
    }
}
