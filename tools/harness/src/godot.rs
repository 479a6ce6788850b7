//! Renders jobs in the demo project, many per Godot process, and collects their results.
//!
//! The harness passes a JSON job file to `godot-project/demo/main.gd`, which prints `@job` before each job and `@done`
//! after the last.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use gdiris_scenes::CaptureConfig;
use image::RgbImage;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::backend::{BACKEND_VARIABLE, Backend, TESTED_BACKENDS};
use crate::files::create_empty_directory;
use crate::log::find_unique_log_errors;

/// The name of the rendered image in a job's output directory.
pub const IMAGE_FILE: &str = "picture.png";

#[derive(Clone)]
pub struct Godot {
    /// The directory for results.
    pub work_directory: PathBuf,
    /// `None` leaves the selection to the inherited environment and the scene.
    pub backend: Option<Backend>,
    scenes_directory: PathBuf,
    /// The names of the scenes that this process has written to `scenes_directory`.
    exported_scenes: Arc<Mutex<BTreeSet<String>>>,
}

#[derive(Clone, Default)]
pub struct Job {
    pub capture: CaptureConfig,
    /// The `res://` path of a scene or script that replaces the capture's generated scene.
    pub nodes: Option<String>,
    pub environment: BTreeMap<String, String>,
    /// Whether every buffer is written to `output_directory`.
    pub dump_buffers: bool,
    /// Whether frame times (after a warm-up) and the reload time are added to the report.
    pub measure_time: bool,
    pub output_directory: PathBuf,
}

pub struct JobResult {
    pub output_directory: PathBuf,
    /// `IrisRenderer.report()`, or null if Godot exited before writing it.
    pub report: Value,
    /// The errors, warnings and leak reports in Godot's log.
    pub log_errors: Vec<String>,
}

impl JobResult {
    pub fn read_image(&self) -> Result<RgbImage> {
        let image = image::open(self.output_directory.join(IMAGE_FILE))
            .with_context(|| format!("Godot did not write {IMAGE_FILE}"))?;
        Ok(image.into_rgb8())
    }

    pub fn status(&self) -> &str {
        self.report["status"].as_str().unwrap_or("crashed")
    }

    /// The first line of the load error, if it reports an unsupported feature and the log has no other error.
    pub fn unsupported_reason(&self) -> Option<&str> {
        if self.report["refused"] != true || self.log_errors.len() != 1 {
            return None;
        }
        self.report["error"].as_str()?.lines().next()
    }
}

impl Godot {
    /// Reads the work directory from `GDIRIS_WORK`. The command that opens the demo project is in `GDIRIS_GODOT`.
    pub fn from_environment(backend: Option<Backend>) -> Result<Self> {
        let work_directory = PathBuf::from(read_required_variable("GDIRIS_WORK")?);
        let scenes_directory = work_directory.join("scenes");
        Ok(Self { work_directory, backend, scenes_directory, exported_scenes: Arc::default() })
    }

    /// Returns a launcher that selects `backend`, and writes its results to a subdirectory with that name.
    pub fn with_backend(&self, backend: Backend) -> Result<Self> {
        let work_directory = self.work_directory.join(backend.name());
        fs::create_dir_all(&work_directory)?;
        Ok(Self { work_directory, backend: Some(backend), ..self.clone() })
    }

    /// Returns the selected backend, or else [`TESTED_BACKENDS`].
    pub fn list_test_backends(&self) -> Vec<Backend> {
        self.backend.map_or_else(|| TESTED_BACKENDS.into(), |backend| vec![backend])
    }

    /// Runs `test` on each of [`Self::list_test_backends`], and returns whether it passed on all.
    pub fn test_each_backend(&self, test: impl Fn(&Self) -> Result<bool>) -> Result<bool> {
        let mut is_success = true;
        for backend in self.list_test_backends() {
            println!("geometry backend: {}", backend.name());
            is_success &= test(&self.with_backend(backend)?)?;
        }
        Ok(is_success)
    }

    /// Opens `job` in the interactive demo, waits until the user closes it, and returns whether Godot exited with 0.
    pub fn open_demo(&self, job: &Job) -> Result<bool> {
        let [width, height] = job.capture.size;
        let job_file = self.write_job_file(std::slice::from_ref(job), true)?;
        Ok(self
            .create_command()?
            .args(["--resolution", &format!("{width}x{height}"), "--"])
            .arg(job_file.path())
            .status()?
            .success())
    }

    /// Returns one result per job. If a job crashes Godot, the remaining jobs run in a new process.
    pub fn render_jobs(&self, jobs: &[Job]) -> Result<Vec<JobResult>> {
        let mut results = Vec::new();
        while results.len() < jobs.len() {
            results.extend(self.render_in_one_process(&jobs[results.len()..])?);
        }
        Ok(results)
    }

    /// Returns the results of the jobs that started before the process exited, which is at least one.
    fn render_in_one_process(&self, jobs: &[Job]) -> Result<Vec<JobResult>> {
        let job_file = self.write_job_file(jobs, false)?;
        let log_file = NamedTempFile::new_in(&self.work_directory)?;
        let status = self
            .create_command()?
            .args(["--resolution", "64x64", "--disable-vsync", "--fixed-fps", "60", "--"])
            .arg(job_file.path())
            .stdout(log_file.as_file().try_clone()?)
            .stderr(log_file.as_file().try_clone()?)
            .status()?;

        let log = String::from_utf8_lossy(&fs::read(log_file.path())?).into_owned();
        let mut job_logs: Vec<_> = log.split("@job\n").map(str::to_owned).collect();
        let startup_log = job_logs.remove(0);
        ensure!(!job_logs.is_empty(), "Godot did not start the demo ({status}):\n{log}");
        job_logs[0].insert_str(0, &startup_log);
        let is_clean_exit = status.success() && log.contains("@done");
        if !is_clean_exit && let Some(last_log) = job_logs.last_mut() {
            last_log.push_str(&format!("\nERROR: Godot exited early or with a failure ({status})\n"));
        }
        let mut results = Vec::new();
        for (job, job_log) in jobs.iter().zip(job_logs) {
            fs::write(job.output_directory.join("godot.log"), &job_log)?;
            let report = match fs::read(job.output_directory.join("report.json")) {
                Ok(json) => serde_json::from_slice(&json)?,
                Err(_) => Value::Null,
            };
            results.push(JobResult {
                output_directory: job.output_directory.clone(),
                report,
                log_errors: find_unique_log_errors(&job_log),
            });
        }
        Ok(results)
    }

    fn create_command(&self) -> Result<Command> {
        let mut command = parse_command_variable("GDIRIS_GODOT")?;
        command.env("GODOT_SILENCE_ROOT_WARNING", "1").env_remove("GOANNA_SHADERPACK");
        if let Some(backend) = self.backend {
            command.env(BACKEND_VARIABLE, backend.name());
        }
        Ok(command)
    }

    /// Writes the generated scene `name` to `directory`, once for each process.
    fn export_scene(&self, name: &str, directory: &Path) -> Result<()> {
        let mut exported_scenes = self.exported_scenes.lock().expect("no export panics");
        if !exported_scenes.contains(name) {
            gdiris_scenes::generate_scene(name)?.export(directory)?;
            exported_scenes.insert(name.into());
        }
        Ok(())
    }

    /// Writes the job file and the generated scenes that `jobs` use, and empties each job's output directory.
    fn write_job_file(&self, jobs: &[Job], interactive: bool) -> Result<NamedTempFile> {
        let mut configs = Vec::new();
        for Job { capture, nodes, environment, dump_buffers, measure_time, output_directory } in jobs {
            let scene_directory = self.scenes_directory.join(&capture.scene);
            let nodes = nodes.as_deref().or(gdiris_scenes::find_scene_script(&capture.scene));
            if nodes.is_none() {
                self.export_scene(&capture.scene, &scene_directory)?;
            }
            create_empty_directory(output_directory)?;
            configs.push(json!({
                "interactive": interactive,
                "pack": resolve_pack_path(&capture.pack)?,
                "options": capture.options,
                "profile": capture.resolve_profile().unwrap_or_default(),
                "scene_directory": scene_directory,
                "nodes": nodes,
                "replay": capture.resolve()?,
                "environment": environment,
                "dump_buffers": dump_buffers,
                "measure_time": measure_time,
                "output_directory": output_directory,
            }));
        }
        let job_file = NamedTempFile::new_in(&self.work_directory)?;
        fs::write(&job_file, serde_json::to_vec(&configs)?)?;
        Ok(job_file)
    }
}

fn read_required_variable(name: &str) -> Result<String> {
    env::var(name).with_context(|| format!("{name} is not set; start the harness with a command in tools/"))
}

/// Parses the environment variable `name` as a command: the program and then its arguments, one word per line.
pub fn parse_command_variable(name: &str) -> Result<Command> {
    let words = read_required_variable(name)?;
    let mut command = Command::new(words.lines().next().unwrap_or_default());
    command.args(words.lines().skip(1));
    Ok(command)
}

/// Whether `pack` is neither empty nor a Godot path such as `res://pack`.
pub fn is_file_system_path(pack: &Path) -> bool {
    !pack.as_os_str().is_empty() && !pack.to_string_lossy().contains("://")
}

/// Makes a file system path absolute, because Godot's working directory differs from the harness's.
fn resolve_pack_path(pack: &Path) -> Result<PathBuf> {
    Ok(if is_file_system_path(pack) { std::path::absolute(pack)? } else { pack.into() })
}
