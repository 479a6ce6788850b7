//! Renders small packs on the `probe` scene, and compares buffers with values calculated from the scene's description.

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

const IMAGE_SIZE: usize = 64;
const SCREEN_VERTEX: &str = "#version 120\nvoid main() { gl_Position = ftransform(); }";

struct ReferenceRun {
    directory: TempDir,
    output: Output,
}

impl ReferenceRun {
    fn new(files: &[(&str, &str)], flags: &[&str]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        fs::create_dir(directory.path().join("shaders")).unwrap();
        for (name, text) in files {
            fs::write(directory.path().join("shaders").join(name), text).unwrap();
        }
        let output = Command::new(env!("CARGO"))
            .args(["run", "--quiet", "--locked", "--manifest-path"])
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../xtask/Cargo.toml"))
            .args(["--", "with-graphics"])
            .arg(env!("CARGO_BIN_EXE_gdiris-reference"))
            .args(["--pack=.", "--scene=probe", "--frames=2", &format!("--size={IMAGE_SIZE}x{IMAGE_SIZE}")])
            .args(flags)
            .current_dir(&directory)
            .output()
            .unwrap();
        Self { directory, output }
    }

    fn render(files: &[(&str, &str)]) -> Self {
        let run = Self::new(files, &["--dump=dump", "--shot=shot.png"]);
        assert!(run.output.status.success(), "{}", run.stderr());
        run
    }

    fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.output.stderr).into()
    }

    /// Returns the coordinates, from the top left, of the pixel at which the scene point is visible.
    fn project_point([x, y, z]: [f32; 3]) -> [usize; 2] {
        [x, z].map(|coordinate| ((1.0 + (coordinate - 0.5) / (80.0 - y)) * IMAGE_SIZE as f32 / 2.0) as usize)
    }

    fn read_color(&self, point: [f32; 3]) -> [u8; 3] {
        let [x, y] = Self::project_point(point);
        image::open(self.directory.path().join("shot.png")).unwrap().into_rgb8()[(x as u32, y as u32)].0
    }

    #[track_caller]
    fn assert_texel(&self, buffer: &str, point: [f32; 3], expected: [f32; 4]) {
        let [x, y] = Self::project_point(point);
        let bytes = fs::read(self.directory.path().join(format!("dump/{buffer}.bin"))).unwrap();
        let actual: [f32; 4] =
            bytemuck::pod_read_unaligned(&bytes[8 + ((IMAGE_SIZE - 1 - y) * IMAGE_SIZE + x) * 16..][..16]);
        assert!(
            glam::Vec4::from(actual).abs_diff_eq(expected.into(), 1e-4),
            "{buffer}: expected {expected:?}, got {actual:?}"
        );
    }
}

const FLOOR: [f32; 3] = [12.5, 64.0, 0.5];
const TINTED_FLOOR: [f32; 3] = [7.0, 64.0, 7.0];
const WATER: [f32; 3] = [7.0, 64.9, -6.0];

#[test]
fn renders_textured_cutout_and_blended_terrain() {
    let run = ReferenceRun::render(&[
        (
            "gbuffers_terrain.vsh",
            "varying vec2 uv; void main() { gl_Position = ftransform(); uv = gl_MultiTexCoord0.st; }",
        ),
        (
            "gbuffers_terrain.fsh",
            "uniform sampler2D texture; varying vec2 uv;
            /* The rounding of 8-bit blending depends on the driver.
            const int colortex0Format = RGBA32F;
            */
            /* DRAWBUFFERS:0 */
            void main() { gl_FragColor = texture2D(texture, uv); }",
        ),
    ]);
    assert_eq!(run.read_color([0.5, 70.0, 0.5]), [204, 51, 51]);
    assert_eq!(run.read_color([-7.0, 66.0, -6.0]), [51, 204, 51]);
    assert_eq!(run.read_color([-5.0, 66.0, -6.0]), [128; 3]);
    // 0.6 of (51, 102, 204) over 0.4 of 128.
    assert_eq!(run.read_color(WATER), [82, 112, 174]);
}

#[test]
fn writes_attributes_to_multiple_render_targets() {
    let run = ReferenceRun::render(&[
        ("block.properties", "block.7 = stone\nblock.9 = water"),
        ("shaders.properties", "separateAo = true\nblend.gbuffers_terrain = off\nblend.gbuffers_water = off"),
        (
            "gbuffers_terrain.vsh",
            "#version 330 core
            in vec3 vaPosition; in vec4 vaColor, at_tangent, at_midBlock; in ivec2 vaUV2; in vec2 mc_Entity;
            uniform mat4 modelViewMatrix, projectionMatrix; uniform vec3 chunkOffset, cameraPosition;
            flat out vec4 color, block, frame;
            void main() {
                gl_Position = projectionMatrix * modelViewMatrix * vec4(vaPosition + chunkOffset, 1.0);
                color = vaColor;
                block = vec4(mc_Entity, vaUV2);
                frame = vec4(at_tangent.xzw, vaPosition.y + chunkOffset.y + cameraPosition.y + at_midBlock.y / 64.0);
            }",
        ),
        (
            "gbuffers_terrain.fsh",
            "#version 330 core
            flat in vec4 color, block, frame;
            /*
            const int colortex2Format = RGBA32F;
            const int colortex3Format = RGBA32F;
            */
            /* RENDERTARGETS: 0,2,3 */
            out vec4 outColor2, outColor0, outColor1;
            void main() { outColor0 = color; outColor1 = block; outColor2 = frame; }",
        ),
        ("final.vsh", SCREEN_VERTEX),
        (
            "final.fsh",
            "uniform sampler2D colortex0, colortex2, colortex3;
            void main() {
                vec2 uv = vec2(0);
                gl_FragColor = texture2D(colortex0, uv) + texture2D(colortex2, uv) + texture2D(colortex3, uv);
            }",
        ),
    ]);
    run.assert_texel("colortex0", TINTED_FLOOR, [1.0, 0.8, 0.6, 0.6]);
    run.assert_texel("colortex2", TINTED_FLOOR, [7.0, -1.0, 192.0, 96.0]);
    run.assert_texel("colortex2", WATER, [9.0, 1.0, 0.0, 240.0]);
    run.assert_texel("colortex3", FLOOR, [1.0, 0.0, 1.0, 63.5]);
}

#[test]
fn keeps_face_shade_in_color_when_occlusion_is_separate() {
    let files = [
        ("shaders.properties", "oldLighting = true\nseparateAo = true"),
        (
            "gbuffers_terrain.fsh",
            "/* DRAWBUFFERS:0 */\nvoid main() { gl_FragColor = vec4(gl_Color.ra, 0, 1); }",
        ),
    ];
    let run = ReferenceRun::new(&files, &["--view=side", "--shot=shot.png"]);
    // The centre of the image is the cube's south face.
    assert_eq!(run.read_color([0.5, 64.0, 0.5]), [204, 255, 0]);
}

#[test]
fn shares_storage_buffer_and_dispatches_indirectly() {
    let header = "#version 430
        layout(local_size_x = 1) in;
        layout(std430, binding = 2) buffer Data { uvec3 groups; uint count; };";
    let run = ReferenceRun::render(&[
        ("shaders.properties", "iris.features.required = SSBO\nbufferObject.2 = 16\nindirect.composite = 2 0"),
        ("setup.csh", &format!("{header}
                const ivec3 workGroups = ivec3(1, 1, 1);
                void main() {{ groups = uvec3(3, 5, 1); }}")),
        ("composite.csh", &format!("{header}\nvoid main() {{ atomicAdd(count, 1u); }}")),
        (
            "composite1.csh",
            &format!(
                "{header}\nlayout(rgba8) writeonly uniform image2D colorimg0;
                void main() {{
                    imageStore(colorimg0, ivec2(gl_GlobalInvocationID), vec4(count, gl_NumWorkGroups.xy, 0) / 255);
                }}"
            ),
        ),
    ]);
    assert_eq!(run.read_color(FLOOR), [2 * 15, IMAGE_SIZE as u8, IMAGE_SIZE as u8]);
}

#[test]
fn supports_shared_vec3_array_that_fits_only_without_padding() {
    let run = ReferenceRun::render(&[(
        "composite.csh",
        "#version 430
        layout(local_size_x = 64) in;
        const ivec3 workGroups = ivec3(1, 64, 1);
        layout(rgba8) writeonly uniform image2D colorimg0;
        shared vec3 table[64][40];
        void main() {
            uint x = gl_LocalInvocationID.x, y = gl_WorkGroupID.y;
            table[x][y % 40u] = vec3(x, y, 7);
            barrier();
            imageStore(colorimg0, ivec2(x, y), vec4(table[63u - x][y % 40u] / 255, 1));
        }",
    )]);
    assert_eq!(ReferenceRun::project_point(FLOOR), [56, 32]);
    assert_eq!(run.read_color(FLOOR), [63 - 56, 63 - 32, 7]);
}

#[test]
fn compiles_legacy_glsl_and_zeroes_uninitialized_values() {
    let run = ReferenceRun::render(&[
        (
            "final.vsh",
            "#version 120\nfloat unused() { return dFdx(1.0); }\nvoid main() { gl_Position = ftransform(); }",
        ),
        (
            "final.fsh",
            "#version 120
            flat varying vec2 unwritten[2];
            void main() { float buffer, sample = 0.2; gl_FragColor = vec4(sample, buffer + entityId, unwritten[1]); }",
        ),
    ]);
    assert_eq!(run.read_color(FLOOR), [51, 0, 0]);
}

#[test]
fn blends_unwritten_output_as_zero() {
    let run = ReferenceRun::render(&[
        ("gbuffers_water.vsh", SCREEN_VERTEX),
        ("gbuffers_water.fsh", "/* DRAWBUFFERS:01 */\nvoid main() { gl_FragData[1] = vec4(1, 0, 0, 1); }"),
    ]);
    run.assert_texel("colortex1", WATER, [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(run.read_color(WATER), run.read_color(FLOOR));
}

#[test]
fn reports_compile_error_at_included_file_and_line() {
    let files = [
        ("final.vsh", SCREEN_VERTEX),
        ("final.fsh", "#version 120\n#include \"lib.glsl\"\nvoid main() { gl_FragColor = shade(); }"),
        ("lib.glsl", "\nvec4 shade() {\n    return missing;\n}"),
    ];
    let run = ReferenceRun::new(&files, &["--check"]);
    assert!(!run.output.status.success());
    assert!(run.stderr().starts_with("error: shaders/lib.glsl:3: "), "{}", run.stderr());
}

#[test]
fn runs_tessellation_and_geometry_stages_with_atomics() {
    let header = "#version 430 compatibility
        layout(std430, binding = 0) buffer Counts { uint quad_corners, patches, triangles; };";
    let run = ReferenceRun::render(&[
        ("shaders.properties", "bufferObject.0 = 12"),
        ("gbuffers_terrain_cutout.vsh", &format!("{header}
            void main() {{ gl_Position = ftransform(); atomicOr(quad_corners, 1u << gl_VertexID); }}")),
        ("gbuffers_terrain_cutout.tcs", &format!("{header}
            layout(vertices = 3) out;
            void main() {{
                gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
                gl_TessLevelOuter[gl_InvocationID] = gl_TessLevelInner[0] = 2.0;
                if (gl_InvocationID == 0) atomicAdd(patches, 1u);
            }}")),
        ("gbuffers_terrain_cutout.tes", "#version 430 compatibility
            layout(triangles) in;
            void main() {
                gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
            }"),
        ("gbuffers_terrain_cutout.gsh", &format!("{header}
            layout(triangles) in;
            layout(triangle_strip, max_vertices = 3) out;
            void main() {{
                atomicAdd(triangles, 1u);
                for (int i = 0; i < 3; i++) {{ gl_Position = gl_in[i].gl_Position; EmitVertex(); }}
            }}")),
        ("gbuffers_terrain_cutout.fsh", "/* DRAWBUFFERS:1 */\nvoid main() { gl_FragColor = vec4(1, 0, 1, 1); }"),
        ("final.fsh", &format!("{header}
            void main() {{ gl_FragColor = vec4(quad_corners, patches, triangles, 0) / 255; }}")),
    ]);
    // In each of two frames, the only cutout quad is two patches of six triangles.
    assert_eq!(run.read_color(FLOOR), [0b1111, 2 * 2, 2 * 2 * 6]);
    run.assert_texel("colortex1", [-5.0, 66.0, -6.0], [1.0, 0.0, 1.0, 1.0]);
}

#[test]
fn supports_large_dispatch_format_view_and_vendor_extensions() {
    let run = ReferenceRun::render(&[
        ("shaders.properties", "image.peak = peakSampler red r32f float true false 1 1"),
        (
            "composite.csh",
            "#version 430
            layout(local_size_x = 1) in;
            const ivec3 workGroups = ivec3(65600, 1, 1);
            layout(r32i) uniform iimage2D peak;
            void main() {
                imageAtomicMax(peak, ivec2(0), floatBitsToInt(float(gl_GlobalInvocationID.x + gl_NumWorkGroups.x)));
            }",
        ),
        (
            "final.fsh",
            "#version 430 compatibility
            #extension GL_AMD_shader_trinary_minmax : require
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            uniform sampler2D peakSampler;
            void main() {
                float peak = texelFetch(peakSampler, ivec2(0), 0).r - 131100.0;
                u16vec2 halves = unpackUint2x16(0x00070003u);
                gl_FragColor = vec4(peak, mid3(9.0, 2.0, 5.0), halves.y, 0) / 255;
            }",
        ),
    ]);
    assert_eq!(run.read_color(FLOOR), [99, 5, 7]);
}

#[test]
fn reports_gpu_time_per_step_in_benchmark() {
    let run = ReferenceRun::new(
        &[("final.vsh", SCREEN_VERTEX), ("final.fsh", "void main() { gl_FragColor = vec4(1); }")],
        &["--bench"],
    );
    let timings: serde_json::Value = serde_json::from_slice(&run.output.stdout).unwrap();
    assert!(
        timings["steps"]
            .as_array()
            .unwrap()
            .iter()
            .any(|step| step["name"] == "final" && step["gpu_ms"].is_f64())
    );
    assert!(timings["frame_ms"].as_f64() > Some(0.0));
}
