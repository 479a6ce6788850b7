//! Text encodings, directory and zip layouts, and path confinement.

use std::fs;
use std::path::Path;

use gdiris_pack::{Pack, Request};

use crate::support::*;

const SAMPLE: [(&str, &str); 5] = [
    (
        "final.fsh",
        "#version 120\n#include \"/lib/a.glsl\"\n// cafe\n/*\nconst int colortex0Format = RGBA16F;\n*/\nvoid main() { gl_FragColor = vec4(SUM); }\n",
    ),
    (
        "lib/a.glsl",
        "#define GAIN 1.0 // [1.0 2.0] cafe\n#define SUM GAIN + \\\n 3.0\n#define GLOW\n#ifdef GLOW\nfloat glow;\n#endif\n",
    ),
    (
        "shaders.properties",
        "sun = false\n# cafe\nprofile.LOW = GAIN:2.0 \\\n !GLOW\nuniform.float.x = 1 + GAIN\n",
    ),
    ("block.properties", "block.7 = stone \\\n dirt\n"),
    ("lang/en_us.lang", "option.GAIN=Gain\n"),
];

/// Summarizes the plan of the sample pack with its `LOW` profile.
fn summarize_pack(pack: &Pack) -> String {
    let plan = pack.plan(&Request { profile: Some("LOW".into()), ..Request::default() }).unwrap();
    let source = find_source(&plan, "final");
    format!(
        "{} {} line {}, {}, {} in the sky, x = {}, dirt {}, {}, {:?}",
        source.version,
        source.text.trim_end(),
        source.locate(1).unwrap().line,
        find_texture(&plan, "colortex0").format.name,
        find_draws(&plan, gdiris_pack::plan::GeometryStage::Sky).len(),
        plan.custom_uniforms[0].expression,
        plan.ids.block_id("dirt"),
        pack.labels("en_us").option("GAIN"),
        format_warnings(&plan),
    )
}

const EXPECTED_SUMMARY: &str = "120 void main() { gl_FragColor = vec4(2.0 + 3.0); } line 7, RGBA16F, 5 in the sky, x = 1 + 2.0, dirt 7, Gain, []";

fn write_sample(directory: &Path) {
    for (path, text) in SAMPLE {
        let path = directory.join("shaders").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

#[test]
fn decodes_all_text_encodings_identically() {
    type Encode = fn(&str) -> Vec<u8>;
    let encodings: [(&str, Encode); 9] = [
        ("plain", |text| text.into()),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("BOM", |text| format!("\u{feff}{text}").into()),
        ("Latin-1", |text| text.replace("cafe", "café").chars().map(|c| c as u8).collect()),
        ("UTF-16", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("tabs", |text| text.replace(' ', "\t").into()),
        ("no final newline", |text| text.trim_end().into()),
        ("trailing spaces", |text| text.replace('\n', " \n").into()),
    ];
    for (encoding, encode) in encodings {
        assert_eq!(
            summarize_pack(&build_pack(&SAMPLE.map(|(path, text)| (path, encode(text))))),
            EXPECTED_SUMMARY,
            "{encoding}"
        );
    }
}

#[test]
fn opens_zip_with_nested_root_metadata_and_backslashes() {
    for (prefix, separator) in
        [("shaders/", "/"), ("My Pack v2/shaders/", "/"), ("a\\b\\shaders\\", "\\"), ("./Shaders/", "/")]
    {
        let names = SAMPLE.map(|(path, _)| format!("{prefix}{}", path.replace('/', separator)));
        let mut entries: Vec<_> =
            names.iter().zip(SAMPLE).map(|(name, (_, text))| (name.as_str(), text.as_bytes())).collect();
        entries.extend(
            ["__MACOSX/shaders/._final.fsh", "../shaders/final.fsh", "x/y/z/shaders/final.fsh"]
                .map(|name| (name, &b"#error"[..])),
        );
        assert_eq!(
            summarize_pack(&Pack::from_zip("p.zip", encode_zip(&entries)).unwrap()),
            EXPECTED_SUMMARY,
            "{prefix}"
        );
    }
}

#[test]
fn opens_pack_parent_shaders_directory_or_zip() {
    let temporary_directory = tempfile::tempdir().unwrap();
    let directory = temporary_directory.path().join("光影 pack é");
    write_sample(&directory);
    for path in [&directory, &directory.join("shaders"), &directory.join("shaders/lib/..")] {
        let pack = Pack::open(path).unwrap();
        assert_eq!((pack.name(), summarize_pack(&pack).as_str()), ("光影 pack é", EXPECTED_SUMMARY));
    }
    assert_eq!(summarize_pack(&Pack::open(temporary_directory.path()).unwrap()), EXPECTED_SUMMARY);
    let zip_path = temporary_directory.path().join("Pack 1.zip");
    fs::write(&zip_path, encode_zip(&[("shaders/final.fsh", MINIMAL_SHADER.as_bytes())])).unwrap();
    assert_eq!(Pack::open(&zip_path).unwrap().name(), "Pack 1.zip");
}

#[test]
fn rejects_path_without_exactly_one_pack() {
    let temporary_directory = tempfile::tempdir().unwrap();
    assert_contains(&Pack::open(&temporary_directory.path().join("missing")).unwrap_err(), "missing");
    assert_contains(&Pack::open(temporary_directory.path()).unwrap_err(), "no \"shaders\" directory");
    write_sample(&temporary_directory.path().join("a"));
    write_sample(&temporary_directory.path().join("b"));
    assert_contains(&Pack::open(temporary_directory.path()).unwrap_err(), "multiple packs");
}

#[test]
fn rejects_truncated_or_corrupt_zip() {
    let archive = encode_zip(&[("shaders/final.fsh", MINIMAL_SHADER.as_bytes())]);
    for length in 0..archive.len() - 2 {
        assert_contains(
            &Pack::from_zip("p.zip", &archive[..length]).unwrap_err(),
            "cannot read p.zip as a zip",
        );
    }
    let mut corrupt = archive;
    corrupt[60] ^= 0xff;
    assert_contains(&Pack::from_zip("p.zip", corrupt).unwrap_err(), "cannot read shaders/final.fsh");
}

#[test]
fn rejects_paths_outside_pack() {
    let temporary_directory = tempfile::tempdir().unwrap();
    let directory = temporary_directory.path().join("pack");
    let secret = temporary_directory.path().join("secret.glsl");
    write_sample(&directory);
    fs::write(&secret, "secret").unwrap();
    for path in ["../../secret.glsl", "/../../secret.glsl", "..\\..\\secret.glsl", secret.to_str().unwrap()] {
        fs::write(directory.join("shaders/final.fsh"), format!("#include \"{path}\"")).unwrap();
        assert_contains(
            &Pack::open(&directory).unwrap().plan(&Request::default()).unwrap_err(),
            "cannot find",
        );
        fs::write(directory.join("shaders/final.fsh"), MINIMAL_SHADER).unwrap();
        fs::write(directory.join("shaders/shaders.properties"), format!("bufferObject.0 = 64 {path}"))
            .unwrap();
        assert_contains(
            &Pack::open(&directory).unwrap().plan(&Request::default()).unwrap_err(),
            "cannot find",
        );
    }
}

#[test]
fn ignores_nonstandard_program_names() {
    let names = [
        "composite_..csh",
        "composite_a..csh",
        "composite1/../../../x.fsh",
        "composite_a/x.csh",
        "gbuffers_...fsh",
        "composite+1.fsh",
    ];
    assert!(build_plan(&names.map(|name| (name, MINIMAL_SHADER))).changes_nothing());
}

#[cfg(unix)]
#[test]
fn skips_links_outside_pack() {
    use std::os::unix::fs::symlink;
    let temporary_directory = tempfile::tempdir().unwrap();
    let directory = temporary_directory.path().join("pack");
    let outside = temporary_directory.path().join("outside");
    write_sample(&directory);
    write_sample(&outside);
    let shaders = directory.join("shaders");
    symlink("final.fsh", shaders.join("composite.fsh")).unwrap();
    symlink(outside.join("shaders/final.fsh"), shaders.join("deferred.fsh")).unwrap();
    symlink(outside.join("shaders"), shaders.join("world0")).unwrap();
    symlink(".", shaders.join("loop")).unwrap();
    let plan = plan_with_options(&Pack::open(&directory).unwrap(), "");
    let pack_programs: Vec<_> =
        plan.programs.iter().filter(|program| !program.built_in).map(|program| &program.name).collect();
    assert_eq!(pack_programs, ["composite", "final"]);
    assert_eq!(find_source(&plan, "final").file, "shaders/final.fsh");
    assert_eq!(
        format_warnings(&plan).iter().filter(|warning| warning.contains("outside the pack")).count(),
        2
    );

    let link_only_pack = temporary_directory.path().join("hollow");
    fs::create_dir(&link_only_pack).unwrap();
    symlink(outside.join("shaders"), link_only_pack.join("shaders")).unwrap();
    assert_contains(&Pack::open(&link_only_pack).unwrap_err(), "outside the pack");
}

#[cfg(unix)]
#[test]
fn follows_directory_links_inside_pack() {
    use std::os::unix::fs::symlink;
    let temporary_directory = tempfile::tempdir().unwrap();
    write_sample(temporary_directory.path());
    fs::rename(temporary_directory.path().join("shaders/lib"), temporary_directory.path().join("common"))
        .unwrap();
    fs::rename(temporary_directory.path().join("shaders"), temporary_directory.path().join("source"))
        .unwrap();
    symlink("../common", temporary_directory.path().join("source/lib")).unwrap();
    symlink("source", temporary_directory.path().join("shaders")).unwrap();
    assert_eq!(summarize_pack(&Pack::open(temporary_directory.path()).unwrap()), EXPECTED_SUMMARY);
}

#[test]
fn shares_pack_between_threads() {
    let pack = build_pack(&SAMPLE);
    std::thread::scope(|scope| {
        assert_eq!(scope.spawn(|| summarize_pack(&pack)).join().unwrap(), EXPECTED_SUMMARY);
    });
}
