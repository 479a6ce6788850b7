//! `tools/bench`: measures both geometry backends, the viewport backend with one pass per target, and the OpenGL reference.

use anyhow::{Context, Result, ensure};
use gdiris_scenes::CaptureConfig;
use serde_json::{Map, Value, json};

use crate::backend::Backend;
use crate::godot::{Godot, Job};
use crate::reference;

/// Measures each configuration in sequence in each round, and prints the medians over the rounds.
///
/// The metrics without a prefix are those of the selected backend. A configuration that cannot run the pack has none.
pub fn run(godot: &Godot, capture: &CaptureConfig, round_count: usize, as_json: bool) -> Result<bool> {
    let measure = |backend: Backend, layout: &str| -> Result<Value> {
        let godot = godot.with_backend(backend)?;
        let job = Job {
            capture: capture.clone(),
            environment: [("GOANNA_SHADERPACK_LAYOUT".into(), layout.into())].into(),
            measure_time: true,
            output_directory: godot.work_directory.join("bench").join(layout),
            ..Job::default()
        };
        let result = godot.render_jobs(&[job])?.remove(0);
        if backend == Backend::Viewport && result.unsupported_reason().is_some() {
            return Ok(Value::Null);
        }
        ensure!(
            result.status() == "running" && result.log_errors.is_empty(),
            "the pack did not run: status {:?}, log errors {:?}",
            result.status(),
            result.log_errors
        );
        Ok(result.report)
    };
    let mut rounds = Vec::new();
    for _ in 0..round_count.max(1) {
        let is_viewport_measured = godot.backend != Some(Backend::Direct);
        let wide = if is_viewport_measured { measure(Backend::Viewport, "wide")? } else { Value::Null };
        let per_target = if wide.is_null() { Value::Null } else { measure(Backend::Viewport, "per_target")? };
        let is_direct_measured = godot.backend != Some(Backend::Viewport);
        let direct = if is_direct_measured { measure(Backend::Direct, "wide")? } else { Value::Null };
        let selected = if wide.is_null() { &direct } else { &wide };
        ensure!(!selected.is_null(), "the viewport backend cannot run the pack");
        let output = reference::run(std::slice::from_ref(capture), &["--bench"])?;
        let reference_report = serde_json::from_slice(&output.stdout)
            .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
        rounds.push(collect_metrics(selected, &per_target, &direct, &reference_report));
    }
    let mut metrics = compute_medians(&rounds.iter().collect::<Vec<_>>());
    // Only the first round can run with cold caches.
    metrics["first_round_first_frame_ms"] = rounds[0]["first_frame_ms"].clone();
    if as_json {
        println!("{metrics}");
    } else {
        print_metrics(&metrics, 0);
    }
    Ok(true)
}

/// Combines the reports of one round into the printed metrics.
fn collect_metrics(selected: &Value, per_target: &Value, direct: &Value, reference: &Value) -> Value {
    let mut reference_gpu_ms = Map::new();
    for step in reference["steps"].as_array().into_iter().flatten() {
        let total = reference_gpu_ms.entry(step["name"].as_str().unwrap_or_default()).or_insert(json!(0.0));
        *total = json!(total.as_f64().unwrap_or_default() + step["gpu_ms"].as_f64().unwrap_or_default());
    }
    let sum_megabytes =
        |byte_counts: &[&Value]| byte_counts.iter().filter_map(|bytes| bytes.as_f64()).sum::<f64>() / 1e6;
    json!({
        "device": selected["device"],
        "frame_ms": selected["frame_ms"],
        "per_target_ms": per_target["frame_ms"],
        "direct_ms": direct["frame_ms"],
        "reference_ms": reference["frame_ms"],
        "cpu_ms": selected["median_cpu_ms"],
        "direct_cpu_ms": direct["median_cpu_ms"],
        "first_frame_ms": selected["first_frame_ms"],
        "load_ms": selected["load_ms"],
        "reload_ms": selected["reload_ms"],
        "reload_longest_frame_ms": selected["reload_longest_frame_ms"],
        "reload_stage_ms": selected["reload_stage_ms"],
        "video_mb": sum_megabytes(&[&selected["video_bytes"]]),
        "reference_video_mb": sum_megabytes(&[&reference["texture_bytes"], &reference["mesh_bytes"]]),
        "gpu_ms": selected["median_gpu_ms"],
        "per_target_gpu_ms": per_target["median_gpu_ms"],
        "direct_gpu_ms": direct["median_gpu_ms"],
        "reference_gpu_ms": reference_gpu_ms,
    })
}

/// Returns `values[0]` with each number replaced by its median over `values`, which must all have the same structure.
fn compute_medians(values: &[&Value]) -> Value {
    match values[0] {
        Value::Object(first) => first
            .keys()
            .map(|key| {
                (key.clone(), compute_medians(&values.iter().map(|value| &value[key]).collect::<Vec<_>>()))
            })
            .collect(),
        Value::Number(_) => {
            let mut numbers: Vec<_> = values.iter().filter_map(|value| value.as_f64()).collect();
            numbers.sort_by(f64::total_cmp);
            json!((numbers[numbers.len() / 2] * 1e3).round() / 1e3)
        }
        other => other.clone(),
    }
}

fn print_metrics(metrics: &Value, indent: usize) {
    for (name, value) in metrics.as_object().into_iter().flatten() {
        if value.is_object() {
            println!("{:indent$}{name}", "");
            print_metrics(value, indent + 2);
        } else {
            println!("{:indent$}{name:<width$} {value}", "", width = 32 - indent);
        }
    }
}
