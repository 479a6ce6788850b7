//! `tools/trials`: integration tests that install the addon in a separate game and start it as a user would.
//!
//! Each test here starts Godot. The assertions are in the scripts in `tests/integration/game/test_cases`.

mod game;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::backend::BACKEND_VARIABLE;
use crate::files::list_files;
use crate::godot::Godot;
use crate::log::find_log_errors;
use crate::summary::TestSummary;
use game::{Game, capture_log, run_script, run_script_expecting_errors, run_script_with_render_thread};

const PACK_VARIABLE: &str = "GOANNA_SHADERPACK";
const TEMPLATE_VARIABLE: &str = "GDIRIS_TEMPLATE";
/// It compiles all of the editor's shaders, which is slow with a software driver, so it runs only if it is named.
const PREVIEW_TEST_NAME: &str = "editor-preview";
const EXPORT_TEST_NAME: &str = "export";
/// With one malloc arena per thread, the process grows until every arena has served a load, which resembles a leak.
const SINGLE_ARENA_ENVIRONMENT: [(&str, &str); 1] = [("MALLOC_ARENA_MAX", "1")];
const DIRECT_BACKEND_ENVIRONMENT: [(&str, &str); 1] = [(BACKEND_VARIABLE, "direct")];
/// Project settings that select FSR 2 upscaling.
const FSR2_SETTINGS: &str = "[rendering]\nscaling_3d/mode=2\nscaling_3d/scale=0.75\n";
/// The renderer states in which `test_cases/quit.gd` can quit.
const QUIT_STATES: [&str; 7] =
    ["loading", "running", "switching", "warmup", "minimum_size", "reparented", "freed"];

#[derive(clap::Args)]
pub struct IntegrationArgs {
    /// Runs only the tests whose names contain one of these
    names: Vec<String>,
    /// The number of load, switch, resize, reparent and free cycles in the lifetime tests. The stress test
    /// (turmoil) runs one seed per 4 cycles
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(4..))]
    cycles: u32,
    #[arg(long, hide = true)]
    repository: PathBuf,
}

type TestFunction = fn(&Game, &IntegrationArgs) -> Result<()>;

/// The names are part of the command line interface.
const TESTS: &[(&str, TestFunction)] = &[
    ("variable-folder", |game, _| {
        let pack_path = game.resolve_path("game/shaderpacks/swap");
        run_script(game.create_godot_command()?.env(PACK_VARIABLE, pack_path), &["first_frame"])
    }),
    ("variable-relative-with-dump", |game, _| {
        let variables = [(PACK_VARIABLE, "game/shaderpacks/swap/"), ("GOANNA_SHADERPACK_DUMP", "dump")];
        run_script(game.create_godot_command()?.envs(variables), &["first_frame"])?;
        let dumped_files = list_files(&game.resolve_path("dump"))?;
        for program in ["final", "gbuffers_textured"] {
            let is_dumped = dumped_files.iter().any(|file| file.to_string_lossy().contains(program));
            ensure!(is_dumped, "the dump has no file for {program}: {dumped_files:?}");
        }
        Ok(())
    }),
    ("variable-zip-wins-over-node", |game, _| {
        let pack_path = game.zip_pack("swap pack.zip")?;
        run_script(game.create_godot_command()?.env(PACK_VARIABLE, pack_path), &["environment_override"])
    }),
    ("no-pack", |game, _| run_script(&mut game.create_godot_command()?, &["no_pack"])),
    ("stretch", |game, _| {
        run_script(game.create_godot_command()?.env(PACK_VARIABLE, "res://shaderpacks/swap"), &["stretch"])
    }),
    ("menu", |game, _| {
        run_script_expecting_errors(&mut game.create_godot_command()?, &["menu"], &["shaders/final.fsh:12"])?;
        run_script(&mut game.create_godot_command()?, &["saved_settings", "keep_settings"])
    }),
    ("menu-navigation", |game, _| {
        run_script_expecting_errors(
            &mut game.create_godot_command()?,
            &["menu_navigation"],
            &["shaders/final.fsh:12"],
        )
    }),
    ("overlay", |game, _| run_script(&mut game.create_godot_command()?, &["overlay"])),
    ("edited-pack", |game, _| {
        run_script_expecting_errors(
            &mut game.create_godot_command()?,
            &["hot_reload"],
            &[r#"did you mean "rainStrength""#, "shaders/lib/settings.glsl:1"],
        )
    }),
    ("background", |game, _| run_script(&mut game.create_godot_command()?, &["background_load"])),
    ("turmoil", |game, arguments| {
        for seed in 0..arguments.cycles / 4 {
            run_script(&mut game.create_godot_command()?, &["stress_test", &seed.to_string()])?;
        }
        Ok(())
    }),
    ("scene-changes", |game, _| run_script(&mut game.create_godot_command()?, &["scene_changes"])),
    ("materials", |game, _| run_script(&mut game.create_godot_command()?, &["materials"])),
    ("lighting", |game, _| run_script(&mut game.create_godot_command()?, &["lighting"])),
    ("coexistence", |game, _| run_script(&mut game.create_godot_command()?, &["coexistence"])),
    ("coexistence-fsr2", |game, _| {
        fs::write(game.resolve_path("game/override.cfg"), FSR2_SETTINGS)?;
        let mut command = game.create_godot_command()?;
        run_script(command.env(PACK_VARIABLE, "res://shaderpacks/swap"), &["first_frame"])
    }),
    ("resource-lifetime", |game, _| run_script(&mut game.create_godot_command()?, &["resource_lifetime"])),
    ("failure", |game, _| {
        game.zip_pack("game/valid.zip")?;
        // Eight invalid packs, each loaded once with no active pack and once with one.
        run_script_expecting_errors(
            &mut game.create_godot_command()?,
            &["load_errors"],
            &["gdiris: error: "; 16],
        )
    }),
    ("lifetime-one-thread", |game, arguments| {
        run_script(
            game.create_godot_command()?.envs(SINGLE_ARENA_ENVIRONMENT),
            &["lifetime", &arguments.cycles.to_string()],
        )
    }),
    ("lifetime-render-thread", |game, arguments| {
        run_script_with_render_thread(
            game.create_godot_command()?.envs(SINGLE_ARENA_ENVIRONMENT),
            &["lifetime", &arguments.cycles.to_string()],
        )
    }),
    ("quit", |game, _| {
        for state in QUIT_STATES {
            run_script(&mut game.create_godot_command()?, &["quit", state])?;
            run_script_with_render_thread(&mut game.create_godot_command()?, &["quit", state])?;
        }
        Ok(())
    }),
    ("direct-scene-changes", |game, _| {
        run_script(game.create_godot_command()?.envs(DIRECT_BACKEND_ENVIRONMENT), &["scene_changes"])
    }),
    ("direct-materials", |game, _| {
        run_script(game.create_godot_command()?.envs(DIRECT_BACKEND_ENVIRONMENT), &["materials"])
    }),
    ("direct-stress", |game, _| {
        run_script(game.create_godot_command()?.envs(DIRECT_BACKEND_ENVIRONMENT), &["stress_test", "0"])
    }),
    ("lifetime-direct", |game, arguments| {
        let mut command = game.create_godot_command()?;
        command.envs(DIRECT_BACKEND_ENVIRONMENT).envs(SINGLE_ARENA_ENVIRONMENT);
        run_script_with_render_thread(&mut command, &["lifetime", &arguments.cycles.to_string()])?;
        run_script(game.create_godot_command()?.envs(DIRECT_BACKEND_ENVIRONMENT), &["resource_lifetime"])?;
        for state in ["running", "warmup"] {
            run_script(game.create_godot_command()?.envs(DIRECT_BACKEND_ENVIRONMENT), &["quit", state])?;
        }
        Ok(())
    }),
    ("wrong-host", |game, _| {
        let cases: [(&[_], _); 3] = [
            (&["--headless"], "none runs under --headless"),
            (&["--rendering-method", "gl_compatibility"], "need the Forward+ renderer"),
            (&["--rendering-method", "mobile"], "need the Forward+ renderer"),
        ];
        for (flags, expected_error) in cases {
            run_script_expecting_errors(
                game.create_godot_command()?.args(flags).env(PACK_VARIABLE, "res://shaderpacks/swap"),
                &["unsupported_host"],
                &[expected_error],
            )?;
        }
        Ok(())
    }),
    ("editor", |game, _| {
        run_script(
            game.create_godot_command()?.args(["--headless", "--editor", "res://test_cases/editor.tscn"]),
            &[],
        )
    }),
    (PREVIEW_TEST_NAME, |game, _| {
        run_script(
            game.create_godot_command()?.args(["--editor", "res://test_cases/editor_preview.tscn"]),
            &[],
        )
    }),
    ("own-fixtures", test_user_fixtures),
    (EXPORT_TEST_NAME, test_export),
];

/// Checks that `tools/fixtures --project` passes a correct fixture and fails an incorrect one in a user's project.
fn test_user_fixtures(game: &Game, _: &IntegrationArgs) -> Result<()> {
    fs::create_dir_all(game.resolve_path("fixtures"))?;
    for (name, color) in [("passing", "51, 51, 204"), ("failing", "204, 51, 51")] {
        let fixture = format!(
            r#"(shot: (size: (64, 64), frames: 1), nodes: "res://level.tscn", expect: [Pixel(at: (32, 32), is: ({color}))])"#
        );
        fs::write(game.resolve_path(&format!("fixtures/{name}.ron")), fixture)?;
    }
    fs::remove_dir_all(game.resolve_path("game/.godot"))?;
    let mut command = Command::new(env::var_os("GDIRIS_XTASK").context("GDIRIS_XTASK is not set")?);
    let output = command
        .current_dir(game.resolve_path(""))
        .args(["fixtures", "--project", "game", "fixtures"])
        .output()?;
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let has_expected_results = log.contains("ok     fixtures/passing.ron")
        && log.contains("expected [204, 51, 51], got [51, 51, 204]");
    ensure!(
        has_expected_results && !output.status.success(),
        "expected passing.ron to pass and failing.ron to fail:\n{log}"
    );
    Ok(())
}

/// Exports the game with a release template, deletes the project, and runs the exported game.
fn test_export(game: &Game, _: &IntegrationArgs) -> Result<()> {
    game.zip_pack("game/zipped.zip")?;
    // No parent directory of this copy has a `.gdignore`, so the editor imports its PNG.
    game.copy_pack("game/imported")?;
    let presets_path = game.resolve_path("game/export_presets.cfg");
    let presets = fs::read_to_string(&presets_path)?;
    fs::write(&presets_path, presets.replace("TEMPLATE", &env::var(TEMPLATE_VARIABLE)?))?;
    fs::create_dir(game.resolve_path("export"))?;
    let executable = game.resolve_path("export/game.x86_64");
    let log = capture_log(
        game.create_godot_command()?.args(["--headless", "--export-release", "Linux"]).arg(&executable),
    )?;
    ensure!(find_log_errors(&log).next().is_none(), "the export logged errors or warnings:\n{log}");
    fs::remove_dir_all(game.resolve_path("game"))?;
    run_script(game.create_command("GDIRIS_LAUNCHER")?.arg(executable), &["exported_game"])
}

/// Runs the selected tests, each in a new copy of the game, and returns whether all passed.
pub fn run(godot: &Godot, arguments: &IntegrationArgs) -> bool {
    let mut summary = TestSummary::default();
    for &(name, run_test) in TESTS {
        let is_selected =
            arguments.names.is_empty() || arguments.names.iter().any(|filter| name.contains(filter));
        if !is_selected {
            continue;
        }
        if name == PREVIEW_TEST_NAME && arguments.names.is_empty() {
            summary.record_skip(name, "it is slow; pass its name to run it");
            continue;
        }
        if name == EXPORT_TEST_NAME && env::var_os(TEMPLATE_VARIABLE).is_none_or(|path| path.is_empty()) {
            summary.record_skip(name, &format!("{TEMPLATE_VARIABLE} is not set to a Linux release template"));
            continue;
        }
        match Game::new(godot, &arguments.repository).and_then(|game| run_test(&game, arguments)) {
            Ok(()) => summary.record_result(name, &[]),
            Err(error) => summary.record_result(name, &[format!("{error:#}")]),
        }
    }
    summary.print_totals()
}
