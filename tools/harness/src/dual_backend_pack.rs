//! Builds packs that run one GLSL program through both translators.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroU32;
use std::path::Path;

use anyhow::Result;
use gdiris_scenes::CaptureConfig;

use crate::files::create_empty_directory;
use crate::godot::Job;

/// Disables everything except terrain, because each additional program adds a shader compilation.
const BASE_PROPERTIES: &str =
    "sky=false\nclouds=off\nsun=false\nmoon=false\nstars=false\nshadow.enabled=false
alphaTest.gbuffers_terrain_cutout=off\n";
/// The file extension and the source of each stage of a program that draws nothing.
const EMPTY_PROGRAM_STAGES: [(&str, &str); 2] =
    [("vsh", "void main() { gl_Position = vec4(2.0, 2.0, 2.0, 1.0); }"), ("fsh", "void main() { discard; }")];

/// A GLSL expression for the corner, from (0, 0) to (1, 1), of the only cutout quad in the scene `probe`.
const CUTOUT_CORNER: &str = "vec2(gl_Vertex.x > -6.5, gl_Vertex.z < -6.5)";

/// The kinds of program that write `colortex1` and `colortex2`.
pub const PROGRAM_KINDS: [&str; 2] = ["the geometry program", "the full-screen program"];

/// A pack that draws one quad twice with the same program: as geometry into `colortex1`, and as a full-screen pass
/// into `colortex2`.
pub struct DualBackendPack {
    /// File contents by path under `shaders/`.
    files: BTreeMap<String, Vec<u8>>,
}

impl DualBackendPack {
    /// `build_vertex_source` receives a GLSL expression for the quad's corner.
    pub fn new(
        build_vertex_source: impl Fn(&str) -> String,
        fragment_source: &str,
        properties: &str,
    ) -> Self {
        let mut pack = Self { files: BTreeMap::new() };
        pack.add_file("shaders.properties", format!("{BASE_PROPERTIES}{properties}"));
        for (extension, source) in EMPTY_PROGRAM_STAGES {
            pack.add_file(&format!("gbuffers_basic.{extension}"), source);
        }
        for (target, program, corner) in
            [(1, "gbuffers_terrain_cutout", CUTOUT_CORNER), (2, "composite", "gl_Vertex.xy")]
        {
            pack.add_file(&format!("{program}.vsh"), build_vertex_source(corner));
            pack.add_file(
                &format!("{program}.fsh"),
                format!("{fragment_source}\n/* RENDERTARGETS: {target} */\n"),
            );
        }
        pack
    }

    pub fn add_file(&mut self, name: &str, contents: impl Into<Vec<u8>>) {
        self.files.insert(name.into(), contents.into());
    }

    /// Adds a `final` program that reads two buffers, because passes that write only unread buffers are eliminated.
    pub fn add_final_program(&mut self, [first, second]: [&str; 2], sampler_type: &str) {
        let sum = format!("vec4(texelFetch({first}, ivec2(0), 0) + texelFetch({second}, ivec2(0), 0))");
        let source = format!(
            "#version 330 compatibility\nuniform {sampler_type} {first}, {second};\nvoid main() {{ gl_FragColor = {sum}; }}"
        );
        self.add_file("final.fsh", source);
    }

    /// Writes the pack below `directory`, and returns the job that renders it and dumps its buffers.
    pub fn create_job(&self, directory: &Path, size: [u32; 2], frame_count: NonZeroU32) -> Result<Job> {
        let pack = directory.join("pack");
        let shader_directory = pack.join("shaders");
        create_empty_directory(&shader_directory)?;
        for (name, contents) in &self.files {
            fs::write(shader_directory.join(name), contents)?;
        }
        let capture =
            CaptureConfig { pack, scene: "probe".into(), size, frame_count, ..CaptureConfig::default() };
        Ok(Job { capture, dump_buffers: true, output_directory: directory.join("result"), ..Job::default() })
    }
}
