//! Benchmarks the loader: `cargo bench -p gdiris-pack --bench load -- [DIRECTORY...]`.
//!
//! Loads each given pack at its original size and at ten times that. Without arguments, loads the pathological packs.

use std::fs;
use std::path::Path;
use std::time::Instant;

use gdiris_pack::{Diagnostic, Pack, Request};

type Files = Vec<(String, Vec<u8>)>;
type GenerateFiles = fn() -> Files;

const RUN_COUNT: usize = 5;

const PATHOLOGICAL_PACKS: [(&str, GenerateFiles); 7] = [
    ("macros that double", || {
        include_in_every_program(generate_lines(40, |n| format!("#define M{n} M{0} M{0}", n + 1)) + "M0")
    }),
    ("short lines", || include_in_every_program("a;\n".repeat(400_000))),
    ("declarations", || {
        include_in_every_program(generate_lines(100_000, |n| format!("uniform float u{n}; int f{n}() {{}}")))
    }),
    ("distinct large files", || {
        (1..16).map(|n| create_file(&format!("composite{n}.fsh"), ";".repeat(1_900_000))).collect()
    }),
    ("conditionals", || {
        vec![create_file("final.fsh", generate_lines(2_000_000, |n| format!("#ifdef a{n}")))]
    }),
    ("includes", || {
        vec![create_file("final.fsh", "#include \"a\"\n".repeat(2_400_000)), create_file("a", String::new())]
    }),
    ("bad properties", || vec![create_file("shaders.properties", "a\n".repeat(1_900_000))]),
];

fn main() {
    let directories: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    for directory in directories.iter().map(Path::new) {
        run_benchmark(&directory.display().to_string(), || Pack::open(directory));
        for copy_count in [1, 10] {
            let files = replicate_pack(directory, copy_count);
            run_benchmark(&format!("  from memory, {copy_count} times"), || {
                Pack::from_files("large", files.clone())
            });
        }
    }
    if directories.is_empty() {
        for (name, generate_files) in PATHOLOGICAL_PACKS {
            run_benchmark(name, || Pack::from_files(name, generate_files()));
        }
    }
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        println!("peak memory: {}", peak.trim());
    }
}

fn run_benchmark(name: &str, open: impl Fn() -> Result<Pack, Diagnostic>) {
    let mut outcome = String::new();
    let mut durations = Vec::new();
    for _ in 0..RUN_COUNT {
        let start = Instant::now();
        let plan = open().and_then(|pack| pack.plan(&Request::default()));
        outcome = plan.map_or_else(|error| error.message, |plan| format!("{} programs", plan.programs.len()));
        durations.push(start.elapsed());
    }
    durations.sort();
    println!("{name}: median {} ms: {outcome}", durations[RUN_COUNT / 2].as_millis());
}

fn create_file(path: &str, text: String) -> (String, Vec<u8>) {
    (format!("shaders/{path}"), text.into())
}

fn generate_lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn include_in_every_program(text: String) -> Files {
    (1..100)
        .map(|n| create_file(&format!("composite{n}.fsh"), "#include \"a\"".into()))
        .chain([create_file("a", text)])
        .collect()
}

/// Returns the pack in `directory` with `copy_count` copies of its source. Each stage includes every copy of itself.
fn replicate_pack(directory: &Path, copy_count: usize) -> Files {
    let root = directory.join("shaders");
    let mut files = Files::new();
    for entry in walkdir::WalkDir::new(&root).into_iter().flatten() {
        let (Ok(bytes), Ok(path)) = (fs::read(entry.path()), entry.path().strip_prefix(&root)) else {
            continue;
        };
        let path = path.to_string_lossy();
        let text = String::from_utf8_lossy(&bytes);
        let copies = (0..copy_count).map(|copy| {
            create_file(
                &format!("{copy}/{path}.copy"),
                text.replace("#include \"/", &format!("#include \"/{copy}/")),
            )
        });
        match path.rsplit('.').next() {
            Some("vsh" | "fsh" | "csh") => {
                files.extend(copies);
                files.push(create_file(
                    &path,
                    generate_lines(copy_count, |copy| format!("#include \"/{copy}/{path}.copy\"")),
                ));
            }
            Some("glsl") => files.extend(copies.map(|(path, bytes)| (path.replace(".copy", ""), bytes))),
            Some("properties") => files.push(create_file(&path, format!("{text}\n").repeat(copy_count))),
            _ => files.push((format!("shaders/{path}"), bytes.clone())),
        }
    }
    files
}
