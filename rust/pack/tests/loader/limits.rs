//! Resource limits: an oversized pack is rejected with an error that states the cause, and no input panics.

use gdiris_pack::{Pack, Request, limits};

use crate::support::*;

fn generate_lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn rejects_excessive_expansion_or_nesting() {
    let depth = 10 * limits::MAX_NESTING_DEPTH;
    for (source, expected) in [
        (generate_lines(40, |n| format!("#define M{n} M{0} M{0}", n + 1)) + "M0", "too many tokens"),
        (
            generate_lines(40, |n| format!("#define M{n} M{0} M{0}", n + 1)) + "#define M40\n#if M0",
            "too many tokens",
        ),
        (generate_lines(40, |n| format!("#define M{n}(x) M{}(x##x)", n + 1)) + "M0(a)", "too many tokens"),
        (format!("#define f(x) x x\n{}1{}", "f(".repeat(40), ")".repeat(40)), "too many tokens"),
        (
            generate_lines(depth, |n| format!("#define M{n} M{}", n + 1)) + "M0",
            "macros are nested too deeply",
        ),
        (
            format!("#define f(x) x\n{}1{}", "f(".repeat(depth), ")".repeat(depth)),
            "macros are nested too deeply",
        ),
        ("#if 1\n".repeat(depth), "conditionals are nested too deeply"),
        ("(".repeat(depth), "brackets are nested too deeply"),
        (";".repeat(limits::MAX_FILE_TOKEN_COUNT + 1), "the file has too many tokens"),
        (generate_shader(&[], "0,1,2,3,4,5,6,7,8"), "too many render targets"),
    ] {
        let error = expect_error(&[("composite.fsh", source)]);
        assert_contains(&error, expected);
        assert_contains(&error, "shaders/composite.fsh:");
    }
}

#[test]
fn treats_deeply_nested_condition_as_false() {
    for opener in ["(", "!", "1 ? 1 : "] {
        let plan = build_plan(&[("final.fsh", format!("#if {}1\nyes\n#endif", opener.repeat(100_000)))]);
        assert_eq!((find_source(&plan, "final").text.as_str(), plan.warnings.len()), ("", 1));
    }
}

#[test]
fn rejects_cyclic_deep_or_exponential_includes() {
    let cycle =
        expect_error(&[("final.fsh", "#include \"a\""), ("a", "#include \"b\""), ("b", "\n#include \"a\"")]);
    assert_contains(&cycle, "shaders/b:2: include cycle: shaders/a includes itself");
    let guarded =
        build_plan(&[("final.fsh", "#ifndef ONCE\n#define ONCE 1\n#include \"final.fsh\"\nok\n#endif")]);
    assert_eq!(find_source(&guarded, "final").text, "ok\n");
    for (files, repeats, expected) in
        [(40, 1, "includes are nested too deeply"), (30, 2, "includes too many files")]
    {
        let names: Vec<_> = (0..=files).map(|index| index.to_string()).collect();
        let mut pack: Vec<_> = names
            .windows(2)
            .map(|pair| (pair[0].as_str(), format!("#include \"{}\"\n", pair[1]).repeat(repeats)))
            .collect();
        pack.extend([("final.fsh", "#include \"0\"".into()), (names[files].as_str(), String::new())]);
        assert_contains(&expect_error(&pack), expected);
    }
}

#[test]
fn shares_expansion_budget_between_programs() {
    let names: Vec<_> = (1..100).map(|number| format!("composite{number}.fsh")).collect();
    let mut files: Vec<_> = names.iter().map(|name| (name.as_str(), "#include \"big\"".to_owned())).collect();
    files.push(("big", "a ".repeat(limits::MAX_STAGE_EXPANSION_COST / 2)));
    assert_contains(&expect_error(&files), "the pack's programs expand to too many tokens");
}

#[test]
fn rejects_exponential_profile_inheritance() {
    let properties = generate_lines(40, |n| format!("profile.P{n} = profile.P{0} profile.P{0}", n + 1));
    assert_contains(
        &expect_error(&[("shaders.properties", properties)]),
        "the profiles expand to too many settings",
    );
}

#[test]
fn rejects_oversized_resources() {
    for (consts, sampler, properties, expected) in [
        ("const int shadowMapResolution = 100000;", "shadowtex0", "", "has an extent of 100000 pixels"),
        ("const int noiseTextureResolution = 16384;", "noisetex", "", "texture data is too large"),
        ("", "colortex4", "size.buffer.colortex4 = 100.0 1.0", "100 times as large as the view"),
        ("", "sampler3D s", "image.i = s rgba rgba32f float false false 2048 2048 2048", "video memory"),
        (
            "",
            "sampler3D s",
            "image.i = s red r8 byte false false 1 1 4096",
            "properties:1: image.i has an extent of 4096",
        ),
        (
            "",
            "sampler3D s",
            "customTexture.s = final.fsh TEXTURE_3D R8 2048 2048 2048 RED BYTE",
            "texture data is too large",
        ),
        ("", "colortex0", "bufferObject.0 = 99999999999", "properties:1: bufferObject.0 is too large"),
        (
            "",
            "colortex0",
            "bufferObject.0 = 18446744073709551615 true 1e30 1e30",
            "bufferObject.0 is too large",
        ),
    ] {
        let source = format!("{consts}\n{}", generate_shader(&[sampler], "0"));
        assert_contains(
            &expect_error(&[("final.fsh", source.as_str()), ("shaders.properties", properties)]),
            expected,
        );
    }
    assert_contains(
        &expect_error(&[("setup.csh", "const ivec3 workGroups = ivec3(70000, 70000, 1);")]),
        "too many work groups",
    );
}

#[test]
fn enforces_declared_zip_sizes() {
    let open_with_declared_size = |size: u32| {
        let mut bytes = encode_zip(&[("shaders/final.fsh", &[b' '; 4096])]);
        let record = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
        bytes[record + 24..][..4].copy_from_slice(&size.to_le_bytes());
        Pack::from_zip("p.zip", bytes).unwrap_err()
    };
    assert_contains(&open_with_declared_size(1 << 30), "the uncompressed shaders directory is too large");
    assert_contains(&open_with_declared_size(16), "cannot read shaders/final.fsh");
    assert_contains(
        &Pack::from_zip("p.zip", b"PK\x01\x02".repeat(limits::MAX_ENTRY_COUNT + 1)).unwrap_err(),
        "too many files",
    );
}

#[test]
fn does_not_panic_on_random_text() {
    let words: Vec<_> = "\n|\n|\n#|\n#define |\n#if |\n#ifdef |\n#else|\n#endif|\n#include |\"a\"|\n#version |\n#extension |A|f(|f| |(|)|,|##|\\|\\\n|/*|*/|//|\
        ;|{|}|[|]|=|.|:|é|§|1|0x|1e|-|!|?|defined|const |int |uniform |out |buffer |layout|location|sampler2D |image3D |main|gl_FragData|gl_Position|\
        DRAWBUFFERS:|RENDERTARGETS:|colortex0|Format|ClearColor|workGroups|shadowMapResolution|\nblend.final=|\nimage.a=|\ncustomTexture.A=|TEXTURE_2D |\
        \nprofile.A=|profile.A|\nscreen=|*|\nblock.1=|\nbufferObject.0=|true "
        .split('|')
        .collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut generate_text = || -> String { (0..24).map(|_| words[rng.usize(..words.len())]).collect() };
    let names = ["composite.fsh", "a", "shaders.properties", "block.properties", "lang/en_us.lang"];
    let mut planned_count = 0;
    for _ in 0..3000 {
        let Ok(pack) = try_build_pack(&names.map(|name| (name, generate_text()))) else { continue };
        pack.labels("en_us");
        if pack.plan(&Request::default()).is_ok() {
            planned_count += 1;
        }
    }
    assert!(planned_count > 300, "only {planned_count} inputs were planned, too few to cover the planner");
}
