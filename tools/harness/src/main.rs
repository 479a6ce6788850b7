//! Drives Godot for the commands in `tools/`, which configure it through environment variables.
//!
//! | Variable | Value |
//! | --- | --- |
//! | `GDIRIS_WORK` | The directory for generated scenes and results |
//! | `GDIRIS_GODOT` | The command that starts Godot on the demo project |
//! | `GDIRIS_REFERENCE` | The command that starts the OpenGL reference |
//! | `GDIRIS_LAUNCHER` | The command that starts an exported game, whose path is appended as an argument |
//! | `GDIRIS_TEMPLATE` | The path of the Linux release export template |
//!
//! A command is the program and then its arguments, one word per line.

mod backend;
mod bench;
mod buffer;
mod compare;
mod corpus;
mod demo;
mod difference;
mod dual_backend_pack;
mod files;
mod fixture;
mod generate;
mod godot;
mod integration;
mod log;
mod matrix;
mod piglit;
mod reference;
mod summary;
mod sweep;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gdiris_scenes::CaptureArgs;

use backend::Backend;
use godot::{Godot, Job};

#[derive(Parser)]
#[command(name = "tools")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The geometry backend [default: each one for fixtures, piglit and generate, otherwise auto]
    #[arg(long, global = true)]
    backend: Option<Backend>,
}

#[derive(Subcommand)]
enum Command {
    /// Opens the demo. With --shot, or with no display, writes an image and exits.
    #[command(mut_arg("frame_time", use_long_frame_time))]
    #[command(mut_arg("pack", |pack| pack.help("A directory, a zip, or none to render without a pack [default: gdiris's default pack]")))]
    Run {
        #[command(flatten)]
        capture: CaptureArgs,
        #[arg(long, hide = true)]
        no_display: bool,
    },
    /// Renders fixtures and checks their expectations.
    Fixtures {
        /// RON files, or directories that contain them
        paths: Vec<PathBuf>,
    },
    /// Runs the integration tests, which install the addon in a game outside the checkout.
    Trials(integration::IntegrationArgs),
    /// Renders every pack in a directory, and checks that each runs without errors or reports an unsupported feature.
    Corpus { directory: PathBuf },
    /// Renders with gdiris and with the OpenGL reference, and writes both images and an error map.
    #[command(mut_arg("frame_time", use_long_frame_time))]
    Compare {
        #[command(flatten)]
        capture: CaptureArgs,
        /// Also compares each buffer, in the order of the passes that last wrote them
        #[arg(long)]
        buffers: bool,
        /// Compares every pack in a directory under each condition, and prints a Markdown table
        #[arg(long, value_name = "DIRECTORY", conflicts_with_all = ["pack", "buffers"])]
        table: Option<PathBuf>,
        #[command(flatten)]
        matrix: matrix::MatrixArgs,
    },
    /// Runs piglit's GLSL 1.20 and 1.30 execution tests as packs, through both translators.
    Piglit {
        /// Contains piglit's `tests` and `generated_tests`; tools/piglit supplies it
        directory: PathBuf,
        /// Runs only the tests whose names contain this text
        #[arg(long, default_value = "")]
        only: String,
    },
    /// Renders random programs through both translators, and checks that the output equals the OpenGL reference's.
    Generate {
        /// The number of programs
        #[arg(long, default_value_t = 4)]
        programs: u64,
        /// The seed of the first program; the others use consecutive seeds
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// Checks that every pack in a directory compiles under each random option setting that OpenGL accepts.
    Sweep {
        directory: PathBuf,
        /// The number of settings per pack
        #[arg(long, default_value_t = 20)]
        settings: u64,
        /// Also renders each setting, which is slow but finds shaders that only the driver rejects
        #[arg(long)]
        draw: bool,
        /// The seed of the first setting; the others use consecutive seeds
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// Measures both geometry backends, the viewport backend with one pass per target, and the OpenGL reference.
    #[command(mut_arg("frames", |frames| frames.default_value("60")), mut_arg("pack", |pack| pack.required(true)))]
    Bench {
        #[command(flatten)]
        capture: CaptureArgs,
        /// The number of rounds; each result is the median over them
        #[arg(long, default_value_t = 3)]
        rounds: usize,
        /// Prints the results as JSON
        #[arg(long)]
        json: bool,
    },
}

/// Defaults to 0.5 s per frame. Auto exposure takes seconds to converge, so a few frames at 60 Hz would be too dark.
fn use_long_frame_time(frame_time: clap::Arg) -> clap::Arg {
    frame_time.default_value("0.5")
}

fn main() -> anyhow::Result<ExitCode> {
    let Arguments { command, backend } = Arguments::parse();
    let godot = Godot::from_environment(backend)?;
    let is_success = match command {
        Command::Run { capture, no_display } => demo::run(&godot, capture.into(), no_display)?,
        Command::Fixtures { paths } => fixture::run(&godot, &paths)?,
        Command::Trials(arguments) => integration::run(&godot, &arguments),
        Command::Corpus { directory } => corpus::run(&godot, &directory)?,
        Command::Compare { capture, table: Some(directory), .. } => {
            table::run(&godot, &directory, &capture.into())?
        }
        Command::Compare { capture, buffers, matrix, .. } if matrix.matrix.is_some() => matrix::run(
            &godot,
            &matrix,
            &Job { capture: capture.into(), dump_buffers: buffers, ..Job::default() },
        )?,
        Command::Compare { capture, buffers, .. } => compare::run(&godot, capture.into(), buffers)?,
        Command::Piglit { directory, only } => {
            godot.test_each_backend(|godot| piglit::run(godot, &directory, &only))?
        }
        Command::Generate { programs, seed } => {
            godot.test_each_backend(|godot| generate::run(godot, seed..seed.saturating_add(programs)))?
        }
        Command::Sweep { directory, settings, seed, draw } => {
            sweep::run(&godot, &directory, seed..seed.saturating_add(settings), draw)?
        }
        Command::Bench { capture, rounds, json } => bench::run(&godot, &capture.into(), rounds, json)?,
    };
    Ok(if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
