//! What `tools/build`, `tools/package` and a plain `cargo build` compile.

use std::path::Path;
use std::process::Command;

#[test]
fn excludes_test_equipment_and_validator_from_addon() {
    let tools_directory = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--edges", "normal,build", "--prefix", "none", "--format", "{p} [{f}]"])
        .current_dir(tools_directory.parent().unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "cargo tree failed: {}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();

    for package in tree.lines() {
        assert!(!package.contains(tools_directory.to_str().unwrap()), "the addon depends on {package}");
    }
    let translate = tree.lines().find(|package| package.starts_with("gdiris-translate ")).unwrap();
    let (_, features) = translate.rsplit_once('[').unwrap();
    assert!(!features.contains("validate"), "the addon enables the IR validator: {translate}");
}
