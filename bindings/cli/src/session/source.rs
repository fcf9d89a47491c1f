//! What a download runs in: a runtime, the settings and progress. Every change to files takes effect in one step, so
//! Ctrl-C may simply end the process.

use charthouse::source::{Control, DependencyRequest, SourceOptions, Sources};
use charthouse::{Limits, Result};
use clap::ArgMatches;

use super::runner::Runner;
use crate::flags::{access, requests, usage};
use crate::output::lines::remark;
use crate::plugin;

pub struct SourceSession {
    pub sources: Sources,
    pub control: Control,
    runner: Runner,
}

impl SourceSession {
    pub fn open(arguments: &ArgMatches, limits: Limits) -> Result<Self> {
        let mut options = requests::source_options(arguments);
        options.limits = limits;
        Self::with(arguments, &options)
    }

    pub fn with(arguments: &ArgMatches, options: &SourceOptions) -> Result<Self> {
        let runner = Runner::new(arguments)?;
        let shown = runner.progress.clone();
        let control = Control::new().on_event(move |event| shown.show(event));
        Ok(Self { sources: Sources::new(options).with_getter(plugin::run::getter(arguments)), control, runner })
    }

    pub fn run<T>(&self, operation: impl Future<Output = T>) -> T {
        self.runner.run(operation)
    }

    /// For `--dependency-update`, where standard output belongs to another command.
    pub fn update_dependencies_first(&self, arguments: &ArgMatches, path: &str) -> Result<()> {
        let update =
            self.run(self.sources.update_dependencies(&dependency_request(arguments, path)?, &self.control))?;
        update.deleted.iter().for_each(|path| remark(format!("Deleted {path}")));
        Ok(())
    }
}

pub fn dependency_request(arguments: &ArgMatches, path: &str) -> Result<DependencyRequest> {
    let mut request = DependencyRequest::default();
    request.path = path.to_owned();
    request.access = access::read(arguments);
    request.keyring = access::keyring(arguments);
    request.source_date_epoch = source_date_epoch()?;
    Ok(request)
}

pub fn source_date_epoch() -> Result<Option<u64>> {
    let given = std::env::var("SOURCE_DATE_EPOCH").ok().filter(|text| !text.is_empty());
    given.map(|text| text.parse()).transpose().map_err(|_| usage("invalid SOURCE_DATE_EPOCH: give seconds since 1970"))
}
