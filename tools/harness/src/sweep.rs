//! `tools/sweep`: compiles each pack under random option settings.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::num::NonZeroU32;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use gdiris_pack::options::ScreenItem;
use gdiris_pack::{Diagnostic, Pack, Request};
use gdiris_scenes::CaptureConfig;
use gdiris_viewport_codegen::{BatchPlan, CodegenSettings, GraphSettings};

use crate::files::create_empty_directory;
use crate::godot::{Godot, Job, parse_command_variable};
use crate::summary::TestSummary;
use crate::{corpus, reference};

/// One assignment of values to a pack's options.
struct Setting {
    seed: u64,
    options: BTreeMap<String, String>,
    /// The paths of the translated shaders, or the load error.
    shader_files: Result<Vec<PathBuf>, Diagnostic>,
}

/// The results of all settings of one pack.
#[derive(Default)]
struct SweepResult {
    compiled_count: usize,
    unsupported_count: usize,
    /// The number of settings that OpenGL also rejects.
    invalid_count: usize,
    /// One message for each setting that OpenGL accepts and gdiris rejects.
    failures: Vec<String>,
}

/// Tests each pack in `directory` with one setting per seed. With `render`, also renders each setting that compiles,
/// which passes its shaders through the driver.
pub fn run(godot: &Godot, directory: &Path, seeds: Range<u64>, render: bool) -> Result<bool> {
    let mut summary = TestSummary::default();
    for (name, pack_path) in corpus::list_packs(directory)? {
        let output_directory = godot.work_directory.join("sweep").join(&name);
        let SweepResult { compiled_count, unsupported_count, invalid_count, failures } =
            sweep_pack(godot, &pack_path, &output_directory, seeds.clone(), render)?;
        let title = format!(
            "{name}: {compiled_count} compile, {unsupported_count} need an unsupported feature, {invalid_count} fail in OpenGL too"
        );
        summary.record_result(&title, &failures);
    }
    Ok(summary.print_totals())
}

fn sweep_pack(
    godot: &Godot,
    pack_path: &Path,
    output_directory: &Path,
    seeds: Range<u64>,
    render: bool,
) -> Result<SweepResult> {
    let pack = Pack::open(pack_path)?;
    let settings = translate_settings(&pack, output_directory, seeds)?;
    let mut compile_errors = compile_shaders(output_directory, "spatial")?;
    compile_errors.extend(compile_shaders(output_directory, "vulkan")?);

    let mut result = SweepResult::default();
    for Setting { seed, options, shader_files } in settings {
        let mut error = match shader_files {
            Err(diagnostic) if diagnostic.is_unsupported => {
                result.unsupported_count += 1;
                continue;
            }
            Err(diagnostic) => Some(diagnostic.to_string()),
            Ok(files) => files
                .iter()
                .find_map(|file| Some(format!("{}: {}", file.display(), compile_errors.get(file)?))),
        };
        let capture = CaptureConfig {
            pack: pack_path.into(),
            options,
            size: [64, 36],
            frame_count: NonZeroU32::MIN,
            ..CaptureConfig::default()
        };
        if render && error.is_none() {
            let job = Job {
                capture: capture.clone(),
                output_directory: output_directory.join(format!("drawn-{seed}")),
                ..Job::default()
            };
            error = godot.render_jobs(&[job])?.remove(0).log_errors.into_iter().next();
        }
        let Some(error) = error else {
            result.compiled_count += 1;
            continue;
        };
        let reference_output = reference::run(&[capture], &["--check"])?;
        if reference_output.status.success() {
            result.failures.push(format!("seed {seed}: {error}"));
        } else {
            let messages =
                format!("{error}\n\nOpenGL:\n{}", String::from_utf8_lossy(&reference_output.stderr));
            fs::write(output_directory.join(format!("invalid-{seed}.txt")), messages)?;
            result.invalid_count += 1;
        }
    }
    Ok(result)
}

/// Translates `pack` with one setting per seed, and writes each distinct shader once to `output_directory`.
fn translate_settings(pack: &Pack, output_directory: &Path, seeds: Range<u64>) -> Result<Vec<Setting>> {
    create_empty_directory(output_directory)?;
    let mut settings = Vec::new();
    let mut files_by_source = HashMap::<String, PathBuf>::new();
    for seed in seeds {
        let request = Request { options: choose_random_options(pack, seed), ..Request::default() };
        let graph = pack
            .plan(&request)
            .and_then(|plan| BatchPlan::new(plan, GraphSettings::default(), CodegenSettings::default()));
        let mut files = Vec::new();
        for (name, source) in
            graph.iter().flat_map(|plan| [plan.graph.list_chain_shaders(), plan.generate_shaders()].concat())
        {
            files.push(match files_by_source.entry(source) {
                Entry::Occupied(entry) => entry.get().clone(),
                Entry::Vacant(entry) => {
                    let file = output_directory.join(format!("{seed}-{name}"));
                    fs::write(&file, entry.key())?;
                    entry.insert(file).clone()
                }
            });
        }
        settings.push(Setting { seed, options: request.options, shader_files: graph.map(|_| files) });
    }
    Ok(settings)
}

/// Assigns random values to a fraction of the options in the pack's menu. The fraction depends on `seed`, because
/// changing every option nearly always enables an unsupported feature.
fn choose_random_options(pack: &Pack, seed: u64) -> BTreeMap<String, String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let change_probability = [0.1, 0.25, 0.5, 1.0][seed as usize % 4];
    let mut options = BTreeMap::new();
    for item in pack.options().screens.iter().flat_map(|screen| &screen.items) {
        if let ScreenItem::Option(name) = item
            && let Some(option) = pack.options().option(name)
            && let Some(value) = random.choice(&option.values)
            && random.f32() < change_probability
        {
            options.insert(name.clone(), value.clone());
        }
    }
    options
}

/// Compiles the shaders of `kind` (`spatial` or `vulkan`) in `directory` with Godot, and returns the first error of
/// each file that has one.
fn compile_shaders(directory: &Path, kind: &str) -> Result<HashMap<PathBuf, String>> {
    // In headless mode, Godot parses a spatial shader without compiling its many variants.
    let flags: &[&str] = if kind == "spatial" { &["--headless"] } else { &["--resolution", "64x64"] };
    let log_path = directory.join(format!("{kind}.log"));
    let log_file = fs::File::create(&log_path)?;
    let mut command = parse_command_variable("GDIRIS_GODOT")?;
    command.args(flags).args(["--script", "res://fixtures/compile_shaders.gd", "--", kind]).arg(directory);
    command.stdout(log_file.try_clone()?).stderr(log_file).status()?;

    let log = String::from_utf8_lossy(&fs::read(&log_path)?).into_owned();
    ensure!(log.contains("@done"), "Godot exited before compiling every shader; see {}", log_path.display());
    let errors = log.split("@file ").skip(1).filter_map(|section| {
        let (file, output) = section.split_once('\n')?;
        Some((directory.join(file), output.lines().find(|line| line.contains("ERROR"))?.to_owned()))
    });
    Ok(errors.collect())
}
