//! Writes a target's seeds to `OUTPUT_DIRECTORY/corpus` and its dictionary to `OUTPUT_DIRECTORY/dictionary`, for
//! libFuzzer.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};

use gdiris_fuzzing::{TARGETS, Target};

fn main() -> ExitCode {
    let Err(message) = run_command(&env::args().skip(1).collect::<Vec<_>>()) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {message}");
    ExitCode::FAILURE
}

fn run_command(arguments: &[String]) -> Result<(), String> {
    let [target_name, output_directory] = arguments else {
        return Err("usage: gdiris-fuzzing TARGET OUTPUT_DIRECTORY".into());
    };
    let Some(target) = Target::from_name(target_name) else {
        let target_names = TARGETS.map(|target| target.name).join(", ");
        return Err(format!("unknown target {target_name:?}: expected one of {target_names}"));
    };
    write_fuzzer_files(target, Path::new(output_directory))
        .map_err(|error| format!("cannot write to {output_directory}: {error}"))
}

fn write_fuzzer_files(target: &Target, output_directory: &Path) -> io::Result<()> {
    let corpus_directory = output_directory.join("corpus");
    fs::create_dir_all(&corpus_directory)?;
    for (index, seed) in (target.collect_seeds)().iter().enumerate() {
        fs::write(corpus_directory.join(format!("seed{index}")), seed)?;
    }
    let dictionary: String =
        target.parse_dictionary().iter().map(|token| format_dictionary_entry(token)).collect();
    fs::write(output_directory.join("dictionary"), dictionary)
}

/// Returns a line of a libFuzzer dictionary: `token` in quotes, with every byte as a hexadecimal escape.
fn format_dictionary_entry(token: &str) -> String {
    let escaped_token: String = token.bytes().map(|byte| format!("\\x{byte:02x}")).collect();
    format!("\"{escaped_token}\"\n")
}
