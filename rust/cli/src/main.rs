//! `gdiris`: checks a shader pack, dumps its translated shaders and lists its options, without Godot.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser};
use gdiris_backend_plan::{BackendChoice, BackendSettings, SelectedBackend};
use gdiris_pack::{Choices, Diagnostic, Pack, Request};
use serde_json::json;

#[derive(Parser)]
#[command(name = "gdiris", version, about = "Tools for Iris and OptiFine shader packs")]
enum Command {
    /// Translates every enabled program and lists the frame. Exits with 0 only if all of them translate.
    Check {
        #[command(flatten)]
        pack_args: PackArgs,
        /// Prints JSON, errors included
        #[arg(long)]
        json: bool,
    },
    /// Writes every translated shader into a directory.
    Dump {
        #[command(flatten)]
        pack_args: PackArgs,
        /// The output directory
        directory: PathBuf,
    },
    /// Lists the pack's options and profiles.
    Options {
        /// A directory or a zip file
        pack: PathBuf,
        /// Prints JSON, with the option screens too
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
struct PackArgs {
    /// A directory or a zip file
    pack: PathBuf,
    /// Values for the pack's options
    #[arg(long, value_name = "NAME=VALUE,...")]
    options: Option<Choices>,
    /// One of the pack's profiles
    #[arg(long)]
    profile: Option<String>,
    /// The dimension whose programs are used
    #[arg(long, default_value_t = Request::default().dimension)]
    dimension: String,
    /// The geometry backend: auto, viewport or direct
    #[arg(long, default_value = "auto")]
    backend: BackendChoice,
}

impl PackArgs {
    fn translate_pack(self) -> Result<SelectedBackend, Diagnostic> {
        let request = Request {
            options: self.options.unwrap_or_default().0,
            profile: self.profile,
            dimension: self.dimension,
        };
        let pack = Pack::open(&self.pack)?;
        let settings = BackendSettings { choice: self.backend, ..Default::default() };
        let translate = |plan| SelectedBackend::new(plan, &settings);
        pack.plan(&request)
            .and_then(translate)
            .map_err(|error| pack.add_remedy(error, &request, |plan| translate(plan).is_ok()))
    }
}

/// Returns the text for standard output.
fn run_command(command: Command) -> Result<String, Diagnostic> {
    match command {
        Command::Check { pack_args, json } => {
            let summary = pack_args.translate_pack()?.build_summary();
            if json {
                return Ok(format!("{:#}\n", json!(summary)));
            }
            for warning in &summary.warnings {
                eprintln!("{warning}");
            }
            Ok(summary.to_string())
        }
        Command::Dump { pack_args, directory } => {
            pack_args.translate_pack()?.dump(&directory).map_err(|error| {
                Diagnostic::error(format!("cannot write to {}: {error}", directory.display()))
            })?;
            Ok(String::new())
        }
        Command::Options { pack, json } => {
            let pack = Pack::open(&pack)?;
            Ok(if json { format!("{:#}\n", json!(pack.options())) } else { format_options(&pack) })
        }
    }
}

fn format_options(pack: &Pack) -> String {
    let options = pack.options();
    let lines = options
        .options
        .iter()
        .map(|option| format!("{}={} [{}]\n", option.name, option.default, option.values.join(" ")));
    lines.chain(options.profiles.iter().map(|profile| format!("profile {}\n", profile.name))).collect()
}

fn main() -> ExitCode {
    let command = Command::parse();
    let is_json = matches!(command, Command::Check { json: true, .. } | Command::Options { json: true, .. });
    let (text, exit_code) = match run_command(command) {
        Ok(text) => (text, ExitCode::SUCCESS),
        Err(error) if is_json => (format!("{:#}\n", json!({ "error": error })), ExitCode::FAILURE),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => ExitCode::FAILURE,
        _ => exit_code,
    }
}
