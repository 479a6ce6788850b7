//! `cargo xtask`: builds, packages, runs and tests gdiris. Each command in `tools/` calls one subcommand.
//!
//! This crate locates or installs the external programs and assembles their command lines. Rendering and the checks of
//! rendered images are in `tools/harness`.

mod addon;
mod cargo;
mod cli;
mod command_line;
mod commands;
mod debian;
mod display;
mod environment;
mod files;
mod glibc;
mod godot;
mod harness;
mod linters;
mod paths;
mod process;
mod python;
mod sysroot;
mod timeout;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use cli::Task;
use paths::Paths;
use process::ChildFailure;

fn main() -> ExitCode {
    let Err(error) = run_task(Task::parse()) else { return ExitCode::SUCCESS };
    // A child process that failed has already printed the reason.
    if let Some(failure) = error.downcast_ref::<ChildFailure>() {
        return ExitCode::from(failure.exit_code);
    }
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run_task(task: Task) -> Result<()> {
    let paths = &Paths::from_environment()?;
    match task {
        Task::Build => commands::build_addon(paths),
        Task::Package { archive } => commands::package_addon(paths, archive.as_deref()),
        Task::Run(forwarded) => commands::run_demo(paths, &forwarded.arguments),
        Task::Test => commands::run_all_checks(paths),
        Task::Fixtures(arguments) => commands::run_fixtures(paths, &arguments),
        Task::Trials(forwarded) => commands::run_integration_tests(paths, &forwarded.arguments),
        Task::Bench(forwarded) => commands::run_with_reference(paths, "bench", &forwarded.arguments),
        Task::Compare(forwarded) => commands::run_with_reference(paths, "compare", &forwarded.arguments),
        Task::Generate(forwarded) => commands::run_with_reference(paths, "generate", &forwarded.arguments),
        Task::Sweep(forwarded) => commands::run_with_reference(paths, "sweep", &forwarded.arguments),
        Task::Piglit(forwarded) => commands::run_piglit(paths, &forwarded.arguments),
        Task::Fuzz { target, seconds } => commands::run_fuzzer(paths, &target, seconds),
        Task::CheckScripts => commands::check_scripts(paths),
        Task::Reference(forwarded) => commands::run_reference(paths, &forwarded.arguments),
        Task::Timeout { duration, command } => timeout::run_with_timeout(&command.into(), duration),
        Task::WithGraphics { command } => commands::run_with_graphics(paths, &command),
        Task::LaunchExport { command } => commands::launch_export(paths, command[0].as_ref(), &command[1..]),
    }
}
