//! Finds the errors, warnings and leak reports in Godot's log.

use std::collections::BTreeSet;

/// Messages that any project logs on a virtual display with a software driver.
const IGNORED_DISPLAY_MESSAGES: [&str; 3] =
    ["Could not set V-Sync mode", "XCreateIC couldn't create", "XOpenIM failed"];

/// The substrings of a validation layer message that Godot's TAA causes even without the extension.
const TAA_VALIDATION_MESSAGE_PARTS: [&str; 3] =
    ["Set 3, Binding 0", "Format operand Rgba16f", "(VK_FORMAT_R16G16_SFLOAT)"];

/// Returns the lines of `log` that report an error, a warning or a leak.
pub fn find_log_errors(log: &str) -> impl Iterator<Item = &str> {
    // A validation layer message is on the line after Godot's heading.
    let next_lines = log.lines().skip(1).chain([""]);
    log.lines()
        .zip(next_lines)
        .filter(|(line, _)| is_error_line(line))
        .map(|(line, next_line)| if line.contains("Vulkan Debug Report") { next_line } else { line })
        .filter(|line| !TAA_VALIDATION_MESSAGE_PARTS.iter().all(|part| line.contains(part)))
}

/// Like [`find_log_errors`], but keeps only the first occurrence of each line.
pub fn find_unique_log_errors(log: &str) -> Vec<String> {
    let mut seen_lines = BTreeSet::new();
    let mut errors = Vec::new();
    for line in find_log_errors(log) {
        if seen_lines.insert(line) {
            errors.push(line.into());
        }
    }
    errors
}

fn is_error_line(line: &str) -> bool {
    let has_severity = line
        .split_once(':')
        .is_some_and(|(prefix, _)| prefix.ends_with("ERROR") || prefix.ends_with("WARNING"));
    (has_severity || line.contains("leaked"))
        && !IGNORED_DISPLAY_MESSAGES.iter().any(|message| line.contains(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_errors_warnings_and_leaks() {
        let log = "Godot Engine\nWARNING: Could not set V-Sync mode\nSCRIPT ERROR: x\n   at: y\ngdiris: p: warning: z\n2 RIDs were leaked";
        assert!(
            find_log_errors("ERROR: Vulkan Debug Report: object - 0\nvkCmdDraw(): z").eq(["vkCmdDraw(): z"])
        );
        assert_eq!(find_unique_log_errors(log), ["SCRIPT ERROR: x", "2 RIDs were leaked"]);
    }
}
