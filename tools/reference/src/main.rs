//! The reference renderer's command line.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{ArgGroup, Parser};
use gdiris_pack::Diagnostic;
use gdiris_reference::Reference;
use gdiris_scenes::{CaptureArgs, CaptureConfig};

/// The flags that select an output. At least one is required.
const OUTPUT_FLAGS: [&str; 5] = ["shot", "dump", "bench", "check", "jobs"];

#[derive(Parser)]
#[command(about = "Renders a shader pack directly with OpenGL, for comparison with gdiris")]
#[command(group(ArgGroup::new("input").required(true).args(["pack", "jobs"])))]
#[command(group(ArgGroup::new("result").required(true).multiple(true).args(OUTPUT_FLAGS)))]
struct Arguments {
    #[command(flatten)]
    capture: CaptureArgs,
    /// Reads a list of capture configurations from a JSON file, instead of the flags above
    #[arg(long, value_name = "FILE.json")]
    jobs: Option<PathBuf>,
    /// Prints the timings of each capture as one line of JSON, and writes no image
    #[arg(long, conflicts_with_all = ["shot", "dump", "check"])]
    bench: bool,
    /// Only compiles the pack's programs
    #[arg(long, conflicts_with_all = ["shot", "dump"])]
    check: bool,
}

impl Arguments {
    fn load_configs(&self) -> Result<Vec<CaptureConfig>> {
        let Some(path) = &self.jobs else { return Ok(vec![self.capture.clone().into()]) };
        let read_configs = || Ok::<_, anyhow::Error>(serde_json::from_slice(&fs::read(path)?)?);
        read_configs().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Benchmarks, checks or renders `config`, as the flags select. Returns whether it succeeded.
    fn run_capture(&self, reference: &mut Reference, config: &CaptureConfig) -> Result<bool> {
        if self.bench {
            println!("{}", serde_json::to_string(&reference.run_benchmark(config)?)?);
        } else if self.check {
            let errors = reference.check_programs(&gdiris_reference::load_plan(config)?);
            for error in &errors {
                eprintln!("{error}");
            }
            return Ok(errors.is_empty());
        } else {
            for warning in reference.render(config)?.warnings {
                eprintln!("{warning}");
            }
        }
        Ok(true)
    }

    /// Runs every capture, even after a failure. Returns whether all succeeded.
    fn run_all_captures(&self) -> Result<bool> {
        let configs = self.load_configs()?;
        let mut reference = Reference::new()?;
        let mut succeeded = true;
        for config in &configs {
            let result = self.run_capture(&mut reference, config);
            if !result.inspect_err(print_error).unwrap_or(false) {
                eprintln!("{} failed", config.pack.display());
                succeeded = false;
            }
        }
        Ok(succeeded)
    }
}

/// Prints `error` to standard error.
fn print_error(error: &anyhow::Error) {
    match error.downcast_ref::<Diagnostic>() {
        Some(diagnostic) => eprintln!("{diagnostic}"),
        None => eprintln!("error: {error:#}"),
    }
}

fn main() -> ExitCode {
    let succeeded = Arguments::parse().run_all_captures().inspect_err(print_error).unwrap_or(false);
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
