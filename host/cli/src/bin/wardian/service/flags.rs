//! The flags of the service's commands, made from the service's own list of options.
//!
//! The service reads their values as it reads its configuration file, so that both get the same checks.

use std::marker::PhantomData;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use serde_json::{Map, Value as Json};
use wardian_service::{Config, Flag, OPTIONS, OptionGroup, ServiceOption};

const CONFIG_FLAG: &str = "config";
const CONFIG_HELP: &str =
    "A YAML file whose keys are the options of `wardian serve`. An option that is given here overrides it";

/// A command that has flags for some groups of the service's options.
pub trait ServiceCommand {
    const GROUPS: &[OptionGroup];
}

/// `--config`, and the flags of the command `C`.
pub struct ServiceFlags<C> {
    config_file: Option<PathBuf>,
    /// The flags that were given, as a file would have them.
    values: Map<String, Json>,
    command: PhantomData<fn() -> C>,
}

impl<C: ServiceCommand> ServiceFlags<C> {
    pub fn read_config(&self) -> Result<Config> {
        Config::read(self.config_file.as_deref(), &self.values)
    }

    fn options() -> impl Iterator<Item = &'static ServiceOption> {
        OPTIONS.iter().filter(|option| C::GROUPS.contains(&option.group))
    }
}

impl<C: ServiceCommand> clap::Args for ServiceFlags<C> {
    fn augment_args(command: Command) -> Command {
        let config = Arg::new(CONFIG_FLAG).long(CONFIG_FLAG).value_name("FILE").help(CONFIG_HELP);
        command.arg(config.value_parser(value_parser!(PathBuf))).args(Self::options().map(to_arg))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<C: ServiceCommand> clap::FromArgMatches for ServiceFlags<C> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self { config_file: None, values: Map::new(), command: PhantomData };
        flags.update_from_arg_matches(matches)?;
        Ok(flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        if let Some(file) = matches.get_one::<PathBuf>(CONFIG_FLAG) {
            self.config_file = Some(file.clone());
        }
        for option in Self::options() {
            if let Some(value) = given_value(option, matches) {
                self.values.insert(option.key.into(), value);
            }
        }
        Ok(())
    }
}

fn to_arg(option: &ServiceOption) -> Arg {
    let mut arg = Arg::new(option.key).long(option.key).help(option.help).value_parser(value_parser!(String));
    if option.is_for_cluster {
        arg = arg.help_heading("In a cluster");
    }
    match option.flag {
        Flag::Switch => arg.action(ArgAction::Set).num_args(0).default_missing_value("true"),
        Flag::Value(name) => arg.action(ArgAction::Set).value_name(name),
        Flag::Repeated(name) => arg.action(ArgAction::Append).value_name(name),
    }
}

fn given_value(option: &ServiceOption, matches: &ArgMatches) -> Option<Json> {
    match option.flag {
        Flag::Switch | Flag::Value(_) => Some(matches.get_one::<String>(option.key)?.as_str().into()),
        Flag::Repeated(_) => Some(matches.get_many::<String>(option.key)?.cloned().collect()),
    }
}
