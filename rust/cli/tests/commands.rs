use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

fn run_gdiris(arguments: &[&str]) -> Output {
    let packs_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../packs");
    Command::new(env!("CARGO_BIN_EXE_gdiris")).current_dir(packs_directory).args(arguments).output().unwrap()
}

fn create_pack(final_fsh: &str) -> tempfile::TempDir {
    let pack = tempfile::tempdir().unwrap();
    fs::create_dir(pack.path().join("shaders")).unwrap();
    fs::write(pack.path().join("shaders/final.fsh"), final_fsh).unwrap();
    pack
}

#[test]
fn check_lists_programs_and_targets() {
    let output = run_gdiris(&["check", "proof", "--json"]);
    assert!(output.status.success());
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(summary["programs"], serde_json::json!(["composite", "composite1", "final"]));
    assert_eq!(summary["chain"][1]["targets"], serde_json::json!(["colortex2"]));
    assert!(String::from_utf8_lossy(&run_gdiris(&["check", "hdr-handoff"]).stdout).contains("RGBA16"));
}

#[test]
fn check_reports_source_location_of_error() {
    let pack = create_pack("#version 120\nvoid main() {\n    gl_FragColor = missing;\n}\n");
    let path = pack.path().to_str().unwrap();
    let output = run_gdiris(&["check", path]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("error: shaders/final.fsh:3: "));
    let json: Value = serde_json::from_slice(&run_gdiris(&["check", path, "--json"]).stdout).unwrap();
    assert_eq!(json["error"]["location"]["line"], 3);
}

#[test]
fn check_warns_of_mistakes_in_pack_that_loads() {
    let pack = create_pack(
        "#version 130\nuniform float worldTime;\nuniform int hideGUI;\nin float depth;\n\
         void main() { gl_FragColor = vec4(worldTime, hideGUI, depth, 1.0); }\n",
    );
    fs::write(pack.path().join("shaders/final.vsh"), "void main() { gl_Position = ftransform(); }").unwrap();
    fs::write(pack.path().join("shaders/shaders.properties"), "vignette=false\ncloud=off").unwrap();
    let output = run_gdiris(&["check", pack.path().to_str().unwrap()]);
    assert!(output.status.success());
    let expected = r#"warning: shaders/shaders.properties:2: ignoring unknown property "cloud"; did you mean "clouds"?
warning: shaders/final.fsh:4: the fragment input depth reads zero, because shaders/final.vsh does not write it
warning: shaders/final.fsh:2: the standard uniform worldTime has type int, but is declared as float
"#;
    assert_eq!(String::from_utf8_lossy(&output.stderr), expected);
    assert!(String::from_utf8_lossy(&output.stdout).ends_with("ignored: vignette\nunknown keys: cloud\n"));
}

#[test]
fn dump_writes_chain_and_spatial_shaders() {
    let output_directory = tempfile::tempdir().unwrap();
    assert!(run_gdiris(&["dump", "hdr-handoff", output_directory.path().to_str().unwrap()]).status.success());
    let read_file = |name| fs::read_to_string(output_directory.path().join(name)).unwrap();
    assert!(read_file("final.frag").starts_with("#version 450"));
    assert!(read_file("gbuffers_terrain.TerrainSolid.gdshader").contains("unshaded, fog_disabled"));
}

#[test]
fn options_lists_defaults_and_values() {
    let pack = create_pack("#define GAIN 1.0 // [1.0 2.0]\nvoid main() { gl_FragColor = vec4(GAIN); }");
    assert_eq!(run_gdiris(&["options", pack.path().to_str().unwrap()]).stdout, b"GAIN=1.0 [1.0 2.0]\n");
}
