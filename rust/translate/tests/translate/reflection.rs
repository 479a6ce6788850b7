//! The outputs, resources and source locations that a translated program reports.

use gdiris_pack::plan::{Bindings, SamplerBinding, SamplerSource, SamplerState, Step, SurfaceMap, TextureId};
use gdiris_pack::{Format, Scalar};
use gdiris_translate::back::vulkan::{self, BufferUse, ImageUse, Stages};

use super::{VERTEX_SHADER, create_plan, translate_to_godot, translate_to_vulkan};

#[test]
fn reports_only_used_resources_of_geometry_program() {
    let state = SamplerState { linear: true, mipmaps: false, repeat: false };
    let sources = [
        ("gtexture", SamplerSource::Surface(SurfaceMap::Albedo)),
        ("shadowtex0", SamplerSource::Texture(TextureId(7))),
    ];
    let samplers = sources
        .map(|(name, source)| SamplerBinding { name: name.into(), source, state, is_depth: true })
        .into();
    let translated = translate_to_godot(
        "uniform float onlyForUnread; out vec2 uv; out float unread;
        void main() { gl_Position = ftransform(); uv = gl_MultiTexCoord0.xy; unread = onlyForUnread; }",
        "uniform sampler2D gtexture, unbound; uniform sampler2DShadow shadowtex0; uniform int renderStage; in vec2 uv;
        layout(location = 0) out vec3 color; layout(location = 2) out uint id;
        void main() { color = texture(gtexture, uv).rgb; id = uint(renderStage); gl_FragDepth = texture(shadowtex0, color); }",
        &Bindings { samplers, images: Vec::new() },
    )
    .unwrap();
    assert_eq!(translated.outputs.types, [Some(Scalar::Float), None, Some(Scalar::Uint)]);
    assert_eq!(
        (translated.outputs.is_legacy, translated.outputs.writes_depth, translated.varying_count),
        (false, true, 1)
    );
    let globals: Vec<_> = translated.uniforms.iter().map(|(_, global)| global).collect();
    assert_eq!(globals, ["iris0_mat4_gbufferModelView", "iris0_mat4_gbufferProjection"]);
    let samplers: Vec<_> =
        translated.samplers.iter().map(|sampler| (&*sampler.name, &*sampler.global_name)).collect();
    assert_eq!(samplers, [("shadowtex0", "iris0_texture7_linear_disable")]);
}

#[test]
fn routes_samples_of_surface_maps_to_shell_functions() {
    let albedo = SamplerBinding {
        name: "gtexture".into(),
        source: SamplerSource::Surface(SurfaceMap::Albedo),
        state: SamplerState { linear: true, mipmaps: true, repeat: true },
        is_depth: false,
    };
    let translated = translate_to_godot(
        VERTEX_SHADER,
        "uniform sampler2D gtexture;
        void main() { vec2 uv = gl_FragCoord.xy / vec2(textureSize(gtexture, 0));
            gl_FragColor = texture(gtexture, uv) + textureLod(gtexture, uv, 1.0) + texture(gtexture, -uv); }",
        &Bindings { samplers: vec![albedo], images: Vec::new() },
    )
    .unwrap();
    let names: Vec<_> = translated.surface_samples.iter().map(|sample| sample.function_name()).collect();
    assert_eq!(names, ["iris_albedo_implicit", "iris_albedo_lod"]);
}

#[test]
fn prints_function_shared_by_stages_once() {
    let common = "uniform float time; float wave(float x) { return sin(x + time); }";
    let [vertex, fragment] = ["gl_Position", "gl_FragColor"]
        .map(|output| format!("{common} void main() {{ {output} = vec4(wave(1.0)); }}"));
    let code = translate_to_godot(&vertex, &fragment, &Bindings::default()).unwrap().declarations.code;
    assert_eq!(code.matches("sin(").count(), 1);
}

#[test]
fn maps_generated_lines_to_source() {
    let code = translate_to_godot(
        VERTEX_SHADER,
        "uniform float x;\nvoid main() {\n\ngl_FragColor = vec4(cosh(x));\n}",
        &Bindings::default(),
    )
    .unwrap()
    .declarations;
    let line = code.code.lines().position(|line| line.contains("cosh")).unwrap() as u32 + 1;
    assert_eq!(code.locate(line).unwrap().to_string(), "a.fsh:4");
}

#[test]
fn reports_image_in_geometry_program_as_unsupported() {
    let fragment = "uniform image2D voxels;\nvoid main() { imageStore(voxels, ivec2(0), vec4(1)); }";
    let diagnostic = translate_to_godot(VERTEX_SHADER, fragment, &Bindings::default()).unwrap_err();
    assert_eq!(
        diagnostic.to_string(),
        "error: a.fsh:2: a uses an image, which a geometry program cannot do in Godot"
    );
    assert!(diagnostic.is_unsupported);
}

#[test]
fn declares_one_output_per_attachment() {
    let formats = [Format::RGBA8, Format::from_name("R32UI").unwrap()];
    let translated =
        translate_to_vulkan("void main() { gl_FragData[0] = vec4(1); gl_FragData[5] = vec4(2); }", &formats)
            .unwrap();
    let Stages::Raster { fragment, .. } = translated.stages else { panic!("not a raster program") };
    let outputs: Vec<_> = fragment.code.lines().filter(|line| line.contains(") out ")).collect();
    assert_eq!(
        outputs,
        ["layout(location = 0) out vec4 iris_out0;", "layout(location = 1) out uvec4 iris_out1;"]
    );
}

#[test]
fn binds_images_and_buffers_of_compute_program() {
    let compute = "#version 430
        const int SIDE = 4;
        layout(local_size_x = SIDE * 2, local_size_y = SIDE) in;
        /*
        const int colortex0Format = RGBA16F;
        */
        writeonly uniform image2D colorimg0;
        layout(std430, binding = 3) buffer Counts { uint total; uint bins[]; };
        void put(image2D target) { imageStore(target, ivec2(gl_GlobalInvocationID), vec4(atomicAdd(total, bins.length()))); }
        void main() { put(colorimg0); }";
    let plan = create_plan(&[
        ("composite.csh", compute),
        ("shaders.properties", "iris.features.required=SSBO\nbufferObject.3=64"),
    ]);
    let pass = plan
        .steps
        .iter()
        .find_map(|step| if let Step::Compute(pass) = step { Some(pass) } else { None })
        .unwrap();
    let translated =
        vulkan::translate(&plan[pass.program], &plan, &pass.bindings, &super::create_quad_options(&[]))
            .unwrap();
    assert_eq!(translated.images, [ImageUse { name: "colorimg0".into(), binding: 1 }]);
    assert_eq!(translated.buffers, [BufferUse { index: 3, binding: 2 }]);
    let Stages::Compute { code, local_size } = translated.stages else { panic!("not a compute program") };
    assert_eq!(local_size, [8, 4, 1]);
    assert!(code.code.contains("binding = 1, rgba16f) uniform image2D"), "{}", code.code);
}
