//! `tools/test`.

use std::env;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{check_scripts, run_fixtures, run_integration_tests, run_with_reference};
use crate::cargo::create_release_command;
use crate::cli::FixtureArguments;
use crate::environment::get_path_variable;
use crate::godot::Godot;
use crate::harness::Harness;
use crate::linters::{ensure_linters, run_linters};
use crate::paths::Paths;
use crate::process::run_command;
use crate::sysroot::Sysroot;

const CORPUS_VARIABLE: &str = "GDIRIS_CORPUS";

/// Installs missing dependencies and runs every check. Stops at the first stage that fails.
pub fn run_all_checks(paths: &Paths) -> Result<()> {
    let corpus_directory = get_path_variable(CORPUS_VARIABLE)?;
    if let Some(directory) = &corpus_directory {
        ensure!(directory.is_dir(), "{CORPUS_VARIABLE}={} is not a directory", directory.display());
    }
    env::set_current_dir(&paths.repository)?;
    ensure_linters(paths)?;
    Sysroot::new(paths).ensure_extracted()?;

    println!("== Linters and documentation");
    run_linters(paths)?;

    println!("== Unit tests");
    run_command(create_release_command(paths, "test").arg("--workspace"))?;

    println!("== GDScript types");
    check_scripts(paths)?;

    println!("== Render fixtures");
    let validate = Godot::locate(paths)?.is_from_sysroot;
    if !validate {
        println!(
            "skipped: the Vulkan validation layer; install it for your Godot and run tools/fixtures --validate"
        );
    }
    run_fixtures(
        paths,
        &FixtureArguments { project: None, validate, backend: None, paths: vec!["tests".into()] },
    )?;

    println!("== Random programs against OpenGL");
    run_with_reference(paths, "generate", &[])?;

    println!("== Integration tests");
    run_integration_tests(paths, &[])?;

    println!("== Corpus");
    let Some(corpus_directory) = corpus_directory else {
        println!(
            "skipped: the corpus unit tests and render tests; set {CORPUS_VARIABLE} to a directory of packs"
        );
        return Ok(());
    };
    run_corpus_tests(paths, &corpus_directory)
}

/// Runs the ignored unit tests whose names contain `corpus`, then renders every pack in `corpus_directory`.
fn run_corpus_tests(paths: &Paths, corpus_directory: &Path) -> Result<()> {
    let mut unit_tests = create_release_command(paths, "test");
    unit_tests.args(["--workspace", "--", "--ignored", "corpus"]).env(CORPUS_VARIABLE, corpus_directory);
    run_command(&mut unit_tests)?;
    run_command(Harness::prepare(paths)?.create_command("corpus")?.arg(corpus_directory))
}
