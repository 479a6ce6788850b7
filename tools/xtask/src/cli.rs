//! The command line interface.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser};

use crate::timeout;

/// Builds, packages, runs and tests gdiris. `tools/COMMAND` is equivalent to `cargo xtask COMMAND`.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
pub enum Task {
    /// Builds the addon into godot-project/addons/gdiris, and the command line tool into target/release/gdiris
    Build,
    /// Builds the addon and writes it to a zip archive, to be extracted in a project's directory
    ///
    /// On Linux, the library is built for glibc 2.28. Libraries for other platforms that are in the addon's bin
    /// directory are included.
    Package {
        /// The output file [default: target/gdiris.zip]
        #[arg(value_name = "FILE.zip")]
        archive: Option<PathBuf>,
    },
    /// Opens the demo. With --shot, or with no display, writes an image and exits
    Run(ForwardedArguments),
    /// Installs missing dependencies and runs every check
    ///
    /// With GDIRIS_CORPUS=DIRECTORY, also tests every pack in that directory.
    Test,
    /// Renders fixtures and checks their pixels
    Fixtures(FixtureArguments),
    /// Runs the integration tests: the addon in a game outside the checkout
    Trials(ForwardedArguments),
    /// Measures the frame time of a pack in gdiris and in the OpenGL reference
    Bench(ForwardedArguments),
    /// Renders a pack with gdiris and with the OpenGL reference, and measures the difference
    Compare(ForwardedArguments),
    /// Compares random programs, through both translators, with the OpenGL reference
    Generate(ForwardedArguments),
    /// Compiles each pack in a directory with random option values
    Sweep(ForwardedArguments),
    /// Runs piglit's GLSL 1.20 and 1.30 execution tests through both translators
    Piglit(ForwardedArguments),
    /// Fuzzes one target with cargo-fuzz
    ///
    /// Failing inputs are written to tools/fuzzing/libfuzzer/artifacts.
    Fuzz {
        /// preprocessor, properties, expressions, vulkan or godot
        target: String,
        /// The duration of the run
        #[arg(default_value_t = 600)]
        seconds: u32,
    },
    /// Compiles every GDScript file with Godot. An untyped declaration is an error
    CheckScripts,
    /// Builds and runs the OpenGL reference renderer, which has the flags of `run`
    Reference(ForwardedArguments),
    /// Runs a command, and terminates its process tree after a timeout. `GDIRIS_GODOT` starts with this
    #[command(hide = true)]
    Timeout {
        #[arg(value_parser = timeout::parse_duration)]
        duration: Duration,
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<OsString>,
    },
    /// Runs an executable with the OpenGL and Vulkan drivers that the other commands use. For the reference's tests
    #[command(hide = true)]
    WithGraphics {
        /// The path of the executable, and its arguments
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<OsString>,
    },
    /// Runs an exported game. This is the command in `GDIRIS_LAUNCHER`
    #[command(hide = true)]
    LaunchExport {
        /// The executable and its arguments
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<OsString>,
    },
}

/// Arguments that another program parses, `--help` included.
#[derive(Args)]
#[command(disable_help_flag = true)]
pub struct ForwardedArguments {
    /// Run the command with --help to list them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub arguments: Vec<OsString>,
}

/// The arguments of `fixtures`.
#[derive(Args)]
pub struct FixtureArguments {
    /// Uses your own Godot project, which must contain the addon, instead of the demo
    #[arg(long, value_name = "DIRECTORY")]
    pub project: Option<PathBuf>,
    /// Enables the Vulkan validation layer, whose messages then fail a fixture
    #[arg(long)]
    pub validate: bool,
    /// The geometry backend [default: each one, or auto with --project]
    #[arg(long, value_parser = ["auto", "viewport", "direct"])]
    pub backend: Option<String>,
    /// RON files, or directories of them [default: the repository's tests directory]
    pub paths: Vec<PathBuf>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_task(command_line: &str) -> Task {
        Task::try_parse_from(command_line.split(' ')).unwrap()
    }

    #[test]
    fn forwards_help_flag_and_option_values() {
        let Task::Run(forwarded) = parse_task("xtask run --help --position -1,2,3 -h") else {
            panic!("expected Task::Run")
        };
        assert_eq!(forwarded.arguments, ["--help", "--position", "-1,2,3", "-h"]);
    }

    #[test]
    fn keeps_separator_in_timeout_command() {
        let Task::Timeout { command, .. } = parse_task("xtask timeout 5 godot --help -- job.json") else {
            panic!("expected Task::Timeout")
        };
        assert_eq!(command, ["godot", "--help", "--", "job.json"]);
    }

    #[test]
    fn keeps_separator_after_exported_executable() {
        let Task::LaunchExport { command } = parse_task("xtask launch-export game -- exported") else {
            panic!("expected Task::LaunchExport")
        };
        assert_eq!(command, ["game", "--", "exported"]);
    }
}
