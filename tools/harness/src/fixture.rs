//! `tools/fixtures`: render tests, each a RON file with a capture configuration and its expected results.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gdiris_scenes::CaptureConfig;
use ron::extensions::Extensions;
use serde::Deserialize;
use serde_json::Value;

use crate::backend::Backend;
use crate::buffer::read_buffer;
use crate::files::{create_empty_directory, list_files};
use crate::godot::{Godot, Job, JobResult, is_file_system_path};
use crate::summary::TestSummary;

/// The names of the fields here and in [`Expectation`] are the file format that users write.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Fixture {
    /// The pack path is relative to the fixture's directory.
    #[serde(rename = "shot")]
    capture: CaptureConfig,
    /// File contents by path under `shaders/`. They are added to the capture's pack, if any, and override its files.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// The `res://` path of a scene or script that replaces the generated scene.
    #[serde(default)]
    nodes: Option<String>,
    #[serde(default)]
    environment: BTreeMap<String, String>,
    /// The only backend on which the fixture runs.
    #[serde(default)]
    backend: Option<Backend>,
    expect: Vec<Expectation>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
enum Expectation {
    /// The colour of a pixel of the output image, whose origin is the top left.
    Pixel {
        at: [u32; 2],
        is: [u8; 3],
        #[serde(default)]
        within: u8,
    },
    /// The value of a texel of the buffer `of`, whose origin is the bottom left.
    Texel {
        of: String,
        at: [u32; 2],
        is: [f32; 4],
        #[serde(default)]
        within: f32,
    },
    /// The value in `report()` at the JSON pointer `at`. `is` is JSON text.
    Report { at: String, is: String },
    /// Godot logs an error or warning that contains this text. Any other error or warning fails the fixture.
    Logs(String),
    /// An expectation that applies only if this backend is selected.
    On(Backend, Box<Expectation>),
}

/// Runs every RON file in `paths`, and returns whether all passed.
pub fn run(godot: &Godot, paths: &[PathBuf]) -> Result<bool> {
    let mut files = paths.iter().map(|path| list_files(path)).collect::<Result<Vec<_>>>()?.concat();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "ron"));
    let mut fixtures_by_backend = BTreeMap::<_, Vec<_>>::new();
    for (index, file) in files.iter().enumerate() {
        let fixture = read_fixture(file).with_context(|| format!("in {}", file.display()))?;
        let backends = match fixture.backend {
            None => godot.list_test_backends(),
            Some(own) if godot.backend.is_none_or(|selected| [own, Backend::Auto].contains(&selected)) => {
                vec![own]
            }
            Some(_) => Vec::new(),
        };
        for backend in backends {
            fixtures_by_backend.entry(backend).or_default().push((
                index,
                file,
                fixture.select_backend(backend),
            ));
        }
    }
    let mut summary = TestSummary::default();
    for (backend, fixtures) in fixtures_by_backend {
        let godot = godot.with_backend(backend)?;
        let mut jobs = Vec::new();
        for (index, file, fixture) in &fixtures {
            let name = format!("{index}-{}", file.file_stem().unwrap_or_default().to_string_lossy());
            jobs.push(fixture.create_job(file, &godot.work_directory.join("fixtures").join(name))?);
        }
        for ((_, file, fixture), result) in fixtures.iter().zip(godot.render_jobs(&jobs)?) {
            let name = format!("{} ({})", file.display(), backend.name());
            summary.record_result(&name, &fixture.collect_failures(&result));
        }
    }
    Ok(summary.print_totals())
}

fn read_fixture(file: &Path) -> Result<Fixture> {
    let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    let fixture: Fixture = options.from_str(fs::read_to_string(file)?.trim_start_matches('\u{feff}'))?;
    ensure!(!fixture.expect.is_empty(), "`expect` is empty; a fixture needs at least one expectation");
    Ok(fixture)
}

impl Fixture {
    /// Returns the fixture with each [`Expectation::On`] unwrapped or removed.
    fn select_backend(&self, backend: Backend) -> Self {
        let select = |expectation: &Expectation| match expectation {
            Expectation::On(required, inner) => (*required == backend).then(|| inner.as_ref().clone()),
            other => Some(other.clone()),
        };
        Self { expect: self.expect.iter().filter_map(select).collect(), ..self.clone() }
    }

    /// Creates the job for the fixture at `file`. Its results and its generated pack, if any, go below `directory`.
    fn create_job(&self, file: &Path, directory: &Path) -> Result<Job> {
        let mut capture = self.capture.clone();
        let is_on_disk = is_file_system_path(&capture.pack);
        if is_on_disk {
            capture.pack = file.with_file_name("").join(&capture.pack);
        }
        if !self.files.is_empty() {
            let base_pack = std::mem::replace(&mut capture.pack, directory.join("pack"));
            create_empty_directory(&capture.pack)?;
            let write_file = |name: &Path, contents: &[u8]| {
                let path = capture.pack.join(name);
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                fs::write(path, contents)
            };
            if is_on_disk {
                for base_file in list_files(&base_pack)? {
                    write_file(base_file.strip_prefix(&base_pack)?, &fs::read(&base_file)?)?;
                }
            }
            for (name, text) in &self.files {
                write_file(&Path::new("shaders").join(name), text.as_bytes())?;
            }
        }
        Ok(Job {
            capture,
            nodes: self.nodes.clone(),
            environment: self.environment.clone(),
            dump_buffers: self
                .expect
                .iter()
                .any(|expectation| matches!(expectation, Expectation::Texel { .. })),
            measure_time: false,
            output_directory: directory.join("result"),
        })
    }

    fn collect_failures(&self, result: &JobResult) -> Vec<String> {
        let is_expected = |line: &str| {
            self.expect
                .iter()
                .any(|expectation| matches!(expectation, Expectation::Logs(text) if line.contains(text)))
        };
        let mut failures: Vec<_> =
            result.log_errors.iter().filter(|line| !is_expected(line)).cloned().collect();
        for expectation in &self.expect {
            if let Err(error) = expectation.check_result(result) {
                failures.push(error.to_string());
            }
        }
        if self.expect.is_empty() {
            failures.push("no expectation applies to this backend".into());
        }
        if !failures.is_empty() {
            failures.push(format!("see {}", result.output_directory.display()));
        }
        failures
    }
}

impl Expectation {
    fn check_result(&self, result: &JobResult) -> Result<()> {
        match self {
            Self::Pixel { at: [x, y], is: expected, within: tolerance } => {
                let image = result.read_image()?;
                let actual = image
                    .get_pixel_checked(*x, *y)
                    .with_context(|| {
                        format!("pixel ({x}, {y}) is outside the image of size {:?}", image.dimensions())
                    })?
                    .0;
                let is_within_tolerance = actual
                    .iter()
                    .zip(expected)
                    .all(|(actual, expected)| actual.abs_diff(*expected) <= *tolerance);
                ensure!(is_within_tolerance, "pixel ({x}, {y}): expected {expected:?}, got {actual:?}");
            }
            Self::Texel { of: name, at: [x, y], is: expected, within: tolerance } => {
                let buffer = read_buffer(&result.output_directory, name)?;
                let actual = buffer
                    .get_pixel_checked(*x, *y)
                    .with_context(|| {
                        format!("texel ({x}, {y}) is outside {name} of size {:?}", buffer.dimensions())
                    })?
                    .0;
                let is_within_tolerance = actual
                    .iter()
                    .zip(expected)
                    .all(|(actual, expected)| (actual - expected).abs() <= *tolerance);
                ensure!(
                    is_within_tolerance,
                    "texel ({x}, {y}) of {name}: expected {expected:?}, got {actual:?}"
                );
            }
            Self::Report { at: pointer, is: expected_json } => {
                let actual = result.report.pointer(pointer).unwrap_or(&Value::Null);
                let expected: Value = serde_json::from_str(expected_json)?;
                // Godot writes every JSON number as a float.
                let is_equal = *actual == expected
                    || actual.as_f64().is_some_and(|number| Some(number) == expected.as_f64());
                ensure!(is_equal, "report at {pointer}: expected {expected}, got {actual}");
            }
            Self::On(..) => bail!("an `On` expectation cannot contain another"),
            Self::Logs(text) => ensure!(
                result.log_errors.iter().any(|line| line.contains(text)),
                "no error or warning in the log contains {text:?}"
            ),
        }
        Ok(())
    }
}
